// The page of a sweep.
#pragma once

#include "sim/sweep/sweep_table.hpp"
#include "tools/pages/page.hpp"

namespace closim::inline pages {

Page sweep_page(const std::string& name, const SweepSummary& summary);

}  // namespace closim::inline pages
