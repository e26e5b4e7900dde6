// Warns where an engine is likely to mislead, or to take very long.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/network/cluster.hpp"

namespace closim::inline analysis {

// After a run on the flow engine: where the queues and pauses that it leaves out would matter.
void warn_of_flow_model(const Cluster& cluster, Result& result);

// Nothing if the run is exact.
std::optional<Warning> name_tolerance(const Cluster& cluster);

// These are for before a run on the packet engine. `congestion` is the flow engine's.
std::optional<Warning> check_headroom(const Cluster& cluster);
double estimate_packet_hops(const Cluster& cluster, const Congestion& congestion);
std::optional<Warning> check_packet_run_time(double hops, double tolerance);

}  // namespace closim::inline analysis
