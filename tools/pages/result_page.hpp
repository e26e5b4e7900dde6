// The page of a sizing, a run or a goodput.
#pragma once

#include "sim/analysis/observer.hpp"
#include "tools/pages/timeline_chart.hpp"

namespace closim::inline pages {

// The result must have its views, and outlive the page.
void add_result(const Result& result, Page& page);
Page result_page(const Result& result);

}  // namespace closim::inline pages
