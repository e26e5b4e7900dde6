// Runs jobs, with the passes that they are compared to, and sums up what happened.
#pragma once

#include "sim/analysis/observer.hpp"
#include "sim/run/run_spec.hpp"

namespace closim::inline analysis {

// Adds the jobs, the congestion and the engine's statistics to the result of analyze_cluster().
void analyze_jobs(const Cluster& cluster, const RunSpec& spec, std::span<const PlacedJob> jobs,
                  const Observer& observer, Result& result);

}  // namespace closim::inline analysis
