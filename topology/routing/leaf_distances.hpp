// For a graph whose GPUs have ports on several switches of one plane, as in a ZCube: which of the sender's
// ports is nearest to which of the receiver's.
#pragma once

#include "topology/routing/hop_counts.hpp"

namespace closim::inline routing {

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
