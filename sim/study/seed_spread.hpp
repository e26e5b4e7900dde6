// How much of a time is the luck of ECMP's hashes.
#pragma once

#include "base/spread.hpp"
#include "sim/run/run_spec.hpp"

namespace closim::inline study {

// Whether the seed decides which paths flows take.
inline bool hashes_flows(std::string_view routing, std::uint32_t cable_tiers) {
  return routing == "ecmp" && cable_tiers > 1;
}
bool hashes_flows(const Cluster& cluster);

// Of `measure`, on the cluster's own seed and the two after it. `own` is its value on the first.
Spread over_seeds(const Cluster& cluster, double own, const std::function<double(const Cluster&)>& measure);

// Whether two times are close enough that other seeds are worth trying.
inline bool are_close(double a, double b) { return std::max(a, b) < 1.05 * std::min(a, b); }

}  // namespace closim::inline study
