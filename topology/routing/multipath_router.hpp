// Routes over all equally short paths, as BGP with ECMP or adaptive routing would.
//
// With the AS numbers of RFC 7938, BGP rejects a route that comes back to a tier's AS, so no route descends
// and then climbs again. A generated Clos needs no tables for that: its shape gives the next links.
#pragma once

#include <vector>

#include "topology/builders/topology.hpp"
#include "topology/routing/hop_counts.hpp"
#include "topology/routing/router.hpp"
#include "topology/routing/valley_free.hpp"

namespace closim::inline routing {

class MultipathRouter final : public Router {
 public:
  MultipathRouter(const Topology& topology, const Health& health, Spreading spreading);

 private:
  [[nodiscard]] std::span<const LinkId> next_links(NodeId at, Destination destination) const override;
  [[nodiscard]] bool usable(LinkId link, EndpointId destination) const override;

  [[nodiscard]] std::span<const LinkId> from_border(NodeId at, SiteId to) const;
  [[nodiscard]] bool reaches(NodeId at, EndpointId destination) const;

  IdVector<SiteId, std::vector<ClosTier>> tiers_;  // empty for an imported fabric
  // From each site to each: the place of a border switch's first link to it, counted back from its last link.
  IdVector<SiteId, std::vector<std::uint32_t>> long_links_from_;
  IdVector<NodeId, SwitchId> switch_of_;
  // For an imported fabric, by plane. Only one of the two is filled, the second if it is not a tree.
  std::vector<ValleyFreeCosts> valley_free_;
  std::vector<HopCounts> shortest_;
};

}  // namespace closim::inline routing
