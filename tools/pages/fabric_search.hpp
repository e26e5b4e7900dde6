// Finds the parts of a fabric by name.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "sim/views/scopes.hpp"

namespace closim::inline pages {

// The first few switches, sites, pods, racks, hosts and NICs whose names hold the text, in any letter case,
// the shortest name first. A link is found by its id, as in "link 12", or by its ends, as in "leaf0 >
// spine1". Each comes with the question that shows it.
Json search_fabric(const Fabric& fabric, const Scopes& scopes, std::string_view text);

}  // namespace closim::inline pages
