// What each site has, and what its long links ask of windows and buffers.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/network/cluster.hpp"

namespace closim::inline analysis {

// Empty for a fabric with no sites.
std::vector<SiteSummary> summarize_sites(const Topology& topology);

// Where a lossless border switch has too little buffer, or a window is too small to fill a port.
void warn_of_long_links(const Cluster& cluster, Result& result);

}  // namespace closim::inline analysis
