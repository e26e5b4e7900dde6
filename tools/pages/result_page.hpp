// The page of a sizing, a run or a goodput.
#pragma once

#include "sim/analysis/observer.hpp"
#include "tools/pages/timeline_chart.hpp"

namespace closim::inline pages {

// Asks for what a page draws, if one is wanted.
inline Observer page_observer(bool wanted = true) {
  return {.timeline_ranks = wanted ? ranks_on_page : 0, .views = wanted};
}

// The result must come from such an observer, and outlive the page.
void add_result(const Result& result, Page& page);
Page result_page(const Result& result);

}  // namespace closim::inline pages
