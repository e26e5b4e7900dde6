// Distances between the switches of a subnet, in hops.
#pragma once

#include "topology/routing/subnet.hpp"

namespace closim::inline routing {

using SwitchRanks = IdVector<SwitchId, std::uint32_t>;
constexpr std::uint32_t unranked = std::numeric_limits<std::uint32_t>::max();

// Each switch's distance from the nearest of `first`.
SwitchRanks rank_from(const Subnet& subnet, std::span<const SwitchId> first);

// The fewest hops between every two switches.
class HopCounts {
 public:
  static constexpr std::uint8_t unreachable = 0xFF;

  explicit HopCounts(const Subnet& subnet);

  [[nodiscard]] std::uint8_t between(SwitchId at, SwitchId target) const {
    return hops_[target.value * count_ + at.value];
  }

 private:
  std::size_t count_;
  std::vector<std::uint8_t> hops_;
};

// For a graph whose GPUs have ports on several switches of one plane, as in a ZCube: which of the sender's
// ports is nearest to which of the receiver's.
class LeafDistances {
 public:
  static bool suit(const Fabric& fabric);

  explicit LeafDistances(const Fabric& fabric);

  // The k for which sending from each port i + k to port i takes the fewest hops in all, and then the fewest
  // on its longest path. Every port is used, so none is overloaded.
  [[nodiscard]] std::uint32_t best_rotation(IdRange<EndpointId> from, IdRange<EndpointId> to) const;

 private:
  const Fabric& fabric_;
  IdVector<NodeId, SwitchId> switch_of_;
  std::vector<HopCounts> planes_;
};

}  // namespace closim::inline routing
