// OpenSM's lists of roots and of compute nodes: a GUID on each line.
#pragma once

#include "topology/fabric/fabric.hpp"

namespace closim::inline routing {

std::set<Guid> read_guid_list(std::string_view text, const std::string& source);

}  // namespace closim::inline routing
