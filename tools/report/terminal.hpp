// The report of a result.
#pragma once

#include <string>

#include "sim/analysis/result.hpp"
#include "tools/report/report.hpp"

namespace closim::inline report {

// With a goodput, the terminal gets that alone.
Report result_report(const Result& result);
std::string terminal_report(const Result& result);

// After its place, if that is a line of a file.
std::string warning_text(const Warning& warning);

}  // namespace closim::inline report
