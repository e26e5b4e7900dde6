// The parts of a result that need no job: counts, cost, routing, faults and bisection.
#pragma once

#include "base/text_sink.hpp"
#include "sim/analysis/observer.hpp"
#include "sim/network/cluster.hpp"

namespace closim::inline analysis {

Result analyze_cluster(const Cluster& cluster, const Observer& observer);

// The same with a grade of the routes in place of the bisection. Their tables go to `lfts` if that is given.
Result analyze_routes(const Cluster& cluster, const TextSink& lfts, const Observer& observer);

}  // namespace closim::inline analysis
