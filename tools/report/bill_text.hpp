// The bill of materials and the floor.
#pragma once

#include "sim/analysis/result.hpp"
#include "tools/report/report.hpp"

namespace closim::inline report {

Table bill_table(const Bill& bill);

// Without `itemized`, the terminal gets only the totals.
void report_bill(const FabricSummary& fabric, bool itemized, Report& report);

}  // namespace closim::inline report
