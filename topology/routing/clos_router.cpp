#include "topology/routing/clos_router.hpp"

namespace closim {

std::span<const LinkId> ClosRouter::next_links(NodeId at, EndpointId destination) const {
  const Node& here = fabric().nodes()[at];
  const Node& leaf = fabric().nodes()[fabric().leaf_of(destination)];
  if (here.plane != leaf.plane) return {};
  const ClosTier& tier = tiers_[here.tier];
  const std::span<const LinkId> links = fabric().links_from(at);
  if (here.tier == 0 || leaf.index / tier.leaves != here.index / tier.width) return links.last(tier.level.up);
  const std::size_t child = leaf.index % tier.leaves / tiers_[here.tier - 1U].leaves;
  return links.subspan(child * tier.parallel, tier.parallel);
}

}  // namespace closim
