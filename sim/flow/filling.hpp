// Solves a max-min problem afresh by progressive filling: all rates rise together, and each link that fills
// freezes the variables on it.
#pragma once

#include <span>

#include "sim/flow/sharing.hpp"

namespace closim::flow {

// Solves the connected components that hold the `seeds`, in parallel. Returns the number of their uses.
std::uint64_t fill_components(SharedLinks& links, std::span<const LinkId> seeds, Changes& changes);

}  // namespace closim::flow
