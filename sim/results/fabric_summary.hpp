// Counts a fabric's parts.
#pragma once

#include "sim/results/result.hpp"
#include "topology/topology.hpp"

namespace closim {

FabricSummary summarize_fabric(const Topology& topology, const HostSpec& host);
FaultSummary summarize_faults(const Fabric& fabric, const Health& health);

}  // namespace closim
