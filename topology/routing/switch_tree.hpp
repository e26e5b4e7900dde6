// The tree of switches that a multicast group or an in-network reduction runs over.
#pragma once

#include "topology/fabric/health.hpp"

namespace closim::inline routing {

// As in OpenSM's osm_mcast_mgr.c, the root is a switch with the fewest hops to the farthest member, and each
// branch leaves by the lowest port that is on a shortest path.
class SwitchTree {
 public:
  // Of equally good roots, OpenSM takes the first. `spread` picks among them instead.
  SwitchTree(const Fabric& fabric, const Health& health, std::span<const EndpointId> members,
             std::optional<std::uint64_t> spread);

  // Returns false if the tree does not join the two.
  bool append_path(EndpointId source, EndpointId destination, std::vector<LinkId>& path) const;

 private:
  [[nodiscard]] std::vector<NodeId> centers(const std::vector<NodeId>& leaves) const;
  [[nodiscard]] std::vector<LinkId> from_root(EndpointId member) const;

  const Fabric& fabric_;
  const Health& health_;
  std::unordered_map<std::uint32_t, LinkId> parent_link_;  // by switch: the link from its parent
};

}  // namespace closim::inline routing
