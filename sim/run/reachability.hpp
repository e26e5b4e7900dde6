// Finds out, mostly without simulating, whether a fabric would cut a job in two.
#pragma once

#include "sim/run/run.hpp"

namespace closim::inline run {

// Throws the StuckError that a run would. It makes a pass only if some ranks have no route to each other once
// the last fault has struck or been repaired, since only a pass can tell whether they need one.
void require_routes(const Cluster& cluster, std::span<const PlacedJob> jobs);

}  // namespace closim::inline run
