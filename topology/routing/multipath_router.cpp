#include "topology/routing/multipath_router.hpp"

#include <algorithm>

namespace closim::inline routing {
namespace {

ValleyFreeCosts costs_by_tier(const Fabric& fabric, const Subnet& subnet) {
  Ranks ranks;
  std::vector<SwitchId> targets;
  for (const SwitchId id : subnet.switches.ids()) {
    const NodeId node = subnet.switches[id].node;
    ranks.add(fabric.tiers() - 1 - fabric.nodes()[node].tier);
    // Also those whose adapters are all cut off, since flows will still ask for them.
    if (std::ranges::any_of(fabric.links_from(node), [&](LinkId link) { return fabric.is_host_link(link); }))
      targets.push_back(id);
  }
  return {subnet, std::move(ranks), targets};
}

// Whether valley-free routes join all the hosts of each plane while nothing is broken.
bool is_tree(const Topology& topology) {
  const Fabric& fabric = topology.fabric;
  if (!fabric.imported()) return true;
  // A design's shortcuts are there to be used.
  if (fabric.is_lateral_graph()) return false;
  return std::ranges::all_of(discover_subnets(fabric), [&](const Subnet& subnet) {
    const ValleyFreeCosts costs = costs_by_tier(fabric, subnet);
    std::vector<SwitchId> leaves = subnet.by_adapter_count();
    std::erase_if(leaves, [&](SwitchId id) {
      return std::ranges::none_of(subnet.switches[id].adapters, [&](const Subnet::Adapter& adapter) {
        return fabric.nodes()[fabric.adapter_of(adapter.endpoint)].host.valid();
      });
    });
    return std::ranges::all_of(leaves, [&](SwitchId from) {
      return std::ranges::all_of(leaves, [&](SwitchId to) { return costs.reaches(from, to); });
    });
  });
}

}  // namespace

MultipathRouter::MultipathRouter(const Topology& topology, const Health& health, Spreading spreading)
    : Router(topology.fabric, health,
             {.spreading = spreading,
              .by_leaf = true,
              .filtered = topology.fabric.imported() || !health.perfect(),
              .valley_free = is_tree(topology),
              .stable = !topology.fabric.imported()}) {
  for (const ClosShape& shape : topology.clos_shapes()) tiers_.add(shape.tiers);
  for (std::size_t site = 0; topology.campus && site < tiers_.size(); ++site) {
    const IdVector<SiteId, std::uint32_t>& links_to = topology.campus->sites.at(site).links_to;
    std::vector<std::uint32_t>& from = long_links_from_.emplace_back(links_to.size() + 1);
    for (std::size_t other = links_to.size(); other-- > 0;)
      from[other] = from[other + 1] + links_to.at(other) / topology.campus->borders;
  }
  if (!tiers_.empty()) return;
  switch_of_.resize(fabric().nodes().size());
  for (const Subnet& subnet : discover_subnets(fabric(), health)) {
    number_switches(subnet, switch_of_);
    if (traits().valley_free) {
      valley_free_.push_back(costs_by_tier(fabric(), subnet));
    } else {
      shortest_.emplace_back(subnet);
    }
  }
}

std::span<const LinkId> MultipathRouter::next_links(NodeId at, Destination destination) const {
  const std::span<const LinkId> links = fabric().links_from(at);
  if (tiers_.empty()) return links;
  const Node& here = fabric().nodes()[at];
  const Node& leaf = fabric().nodes()[fabric().leaf_of(destination.endpoint)];
  const std::vector<ClosTier>& tiers = tiers_[here.site];
  if (here.tier >= tiers.size()) return from_border(at, leaf.site);
  const ClosTier& tier = tiers[here.tier];
  if (here.tier == 0 || leaf.site != here.site || leaf.index / tier.leaves != here.index / tier.width)
    return links.last(tier.level.up);
  const std::size_t child = leaf.index % tier.leaves / tiers[here.tier - 1U].leaves;
  return links.subspan(child * tier.links_per_child(), tier.links_per_child());
}

std::span<const LinkId> MultipathRouter::from_border(NodeId at, SiteId to) const {
  const std::span<const LinkId> links = fabric().links_from(at);
  const SiteId own = fabric().nodes()[at].site;
  const std::vector<std::uint32_t>& from = long_links_from_[own];
  if (to == own) return links.first(links.size() - from[0]);
  return links.last(from[to.value]).first(from[to.value] - from[to.value + 1]);
}

// In a generated Clos. With few faults, the first way that it tries leads there.
bool MultipathRouter::reaches(NodeId at, EndpointId destination) const {
  if (at == fabric().leaf_of(destination)) return true;
  NodeId tried;
  return std::ranges::any_of(next_links(at, {destination}), [&](LinkId link) {
    const NodeId next = fabric().to(link);
    return health().up(link) && std::exchange(tried, next) != next && reaches(next, destination);
  });
}

bool MultipathRouter::usable(LinkId link, EndpointId destination) const {
  if (!tiers_.empty()) return reaches(fabric().to(link), destination);
  const SwitchId at = switch_of_[fabric().from(link)];
  const SwitchId next = switch_of_[fabric().to(link)];
  const SwitchId target = switch_of_[fabric().leaf_of(destination)];
  const std::uint16_t plane = fabric().plane_of(destination);
  if (!next.valid()) return false;
  if (traits().valley_free) return valley_free_[plane].leads(at, next, target);
  return shortest_[plane].between(next, target) < shortest_[plane].between(at, target);
}

}  // namespace closim::inline routing
