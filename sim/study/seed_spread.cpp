#include "sim/study/seed_spread.hpp"

#include "base/parallel.hpp"

namespace closim::inline study {

bool hashes_flows(const Cluster& cluster) {
  return hashes_flows(cluster.spec().network.routing.name, cluster.fabric().cable_tiers());
}

Spread over_seeds(const Cluster& cluster, double own, const std::function<double(const Cluster&)>& measure) {
  std::array<double, 3> values = {own};
  parallel_for(size32(values) - 1, [&](std::uint32_t other) {
    values.at(other + 1) = measure(cluster.with_seed(cluster.spec().seed + other + 1));
  });
  return Spread(values);
}

}  // namespace closim::inline study
