// The minimum cut between two sets of hosts, by Boost's push-relabel maximum flow.
#pragma once

#include <span>

#include "topology/fabric/health.hpp"

namespace closim::inline bisection {

// One way, from the hosts in `side` to the rest, with NVLink left out.
double cut_gbps(const Fabric& fabric, const Health& health, std::span<const HostId> side);

}  // namespace closim::inline bisection
