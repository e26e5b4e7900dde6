// The page of a comparison.
#pragma once

#include "sim/compare/comparison.hpp"
#include "tools/pages/page.hpp"

namespace closim::inline pages {

Page compare_page(const Comparison& comparison);

}  // namespace closim::inline pages
