// closim routes a graph over its shortest paths only. Meshes and dragonflies rely on detours under load, so
// these warn where a detour would have had room.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/run/run.hpp"

namespace closim::inline analysis {

// From the bisection: random pairs get much less than its cut could carry.
void warn_of_shortest_paths(const Cluster& cluster, Result& result);

// From a run: the link between switches that is the busiest holds flows back, and has a lightly loaded way
// around.
void warn_of_unused_detour(const RunRecord& record, Result& result);

}  // namespace closim::inline analysis
