// The part of a report that gives the goodput.
#pragma once

#include "sim/analysis/result.hpp"
#include "tools/report/report.hpp"

namespace closim::inline report {

// These need a result with goodput.
std::string goodput_answer(const Result& result);
void report_goodput(const Result& result, Report& report);

}  // namespace closim::inline report
