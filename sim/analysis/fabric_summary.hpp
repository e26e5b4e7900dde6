// Counts a fabric's parts.
#pragma once

#include "sim/analysis/result.hpp"
#include "topology/builders/topology.hpp"

namespace closim::inline analysis {

FabricSummary summarize_fabric(const Topology& topology, const FabricSpec& spec, Warnings& warnings);
FaultSummary summarize_faults(const Fabric& fabric, const Health& health);

}  // namespace closim::inline analysis
