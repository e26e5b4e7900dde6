// The page of each command.
#pragma once

#include "sim/compare/comparison.hpp"
#include "sim/design/design_space.hpp"
#include "sim/sweep/sweep_table.hpp"
#include "tools/pages/chart.hpp"

namespace closim::inline pages {

// The result must have its views, and outlive the page.
void add_result(const Result& result, Page& page);
Page result_page(const Result& result);

Page sweep_page(const std::string& name, const SweepSummary& summary);

// `chosen` is the chosen design's run, as result_page() takes it.
Page design_page(const DesignResult& result, const std::optional<Result>& chosen);

Page compare_page(const Comparison& comparison);

}  // namespace closim::inline pages
