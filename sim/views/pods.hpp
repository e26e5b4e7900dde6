// Lines a fabric up from left to right, and divides it into pods, whether it was generated or imported.
#pragma once

#include <span>
#include <vector>

#include "topology/fabric/fabric.hpp"

namespace closim {

struct Pod {
  std::vector<HostId> hosts;
  std::vector<std::vector<NodeId>> switches;  // by tier

  void add(const Pod& next);
};

// The whole fabric, with each switch above the middle of the hosts that it serves.
Pod arrange_fabric(const Fabric& fabric, std::span<const HostId> order);

// Each has no hosts.
std::vector<Pod> switches_by_site(const Fabric& fabric, const Pod& whole);

// What stays joined without the tiers above the spines, or in two tiers without the spines.
std::vector<Pod> split_into_pods(const Fabric& fabric, const Pod& whole);

// Joins runs of equal length, so that at most `most` parts are left.
template <class Part>
std::vector<Part> join_neighbors(const std::vector<Part>& parts, std::size_t most) {
  std::vector<Part> joined;
  for (std::size_t i = 0; i < parts.size(); ++i)
    i % divide_up(parts.size(), most) == 0 ? joined.push_back(parts[i]) : joined.back().add(parts[i]);
  return joined;
}

}  // namespace closim
