// OpenSM's fat-tree engine: each host gets one way down from one top switch, and every other switch is
// steered onto it, so that no shift of the hosts collides on a non-blocking tree.
#pragma once

#include "topology/routing/subnet.hpp"

namespace closim {

// `roots` are the top switches. Every adapter must hang from the tier farthest from them.
ForwardingTables route_ftree(const Subnet& subnet, const std::vector<SwitchId>& roots);

}  // namespace closim
