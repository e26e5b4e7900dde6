// The part of a report that describes the fabric, its routes and its faults.
#pragma once

#include "sim/analysis/result.hpp"
#include "tools/report/report.hpp"

namespace closim::inline report {

void report_fabric(const Result& result, Report& report);

}  // namespace closim::inline report
