// The part of the terminal report that describes the fabric, its routes and its faults.
#pragma once

#include <string>

#include "sim/analysis/result.hpp"
#include "tools/report/table.hpp"

namespace closim {

Cells tier_cells(const FabricSummary& fabric);
// For a fabric that has sites.
std::string sites_summary(const FabricSummary& fabric);
Cells site_cells(const FabricSummary& fabric);
std::string fabric_text(const Result& result);

}  // namespace closim
