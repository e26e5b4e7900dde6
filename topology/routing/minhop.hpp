// OpenSM's default engine: any shortest path, balanced by each switch alone.
#pragma once

#include "topology/routing/subnet.hpp"

namespace closim {

ForwardingTables route_minhop(const Subnet& subnet);

}  // namespace closim
