// The page of a design search.
#pragma once

#include "sim/design/design_search.hpp"
#include "tools/pages/page.hpp"

namespace closim::inline pages {

// `chosen` is the chosen design's run, as result_page() takes it.
Page design_page(const DesignResult& result, const std::optional<Result>& chosen);

}  // namespace closim::inline pages
