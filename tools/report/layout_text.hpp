// A search for a layout, as text and as JSON.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "sim/layout/layout_search.hpp"

namespace closim::inline report {

// Such as "tp 8, pp 16, dp 128, 1f1b x2, zero 1". `ranks` are the job's.
std::string layout_label(const Layout& layout, std::uint32_t ranks);

std::string layout_text(const LayoutSpace& space, const LayoutResult& result, std::size_t shown);
Json layout_json(const LayoutSpace& space, const LayoutResult& result);

}  // namespace closim::inline report
