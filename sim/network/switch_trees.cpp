#include "sim/network/switch_trees.hpp"

#include <unordered_set>

#include "base/hash.hpp"
#include "topology/routing/switch_tree.hpp"

namespace closim::inline network {
namespace {

// The edges that end in one plane, with both ports of each.
struct PlaneTree {
  std::vector<Branch> branches;
  std::vector<EndpointId> members;
};

void route_tree(const Router& router, Shape shape, PlaneTree& plane) {
  const Fabric& fabric = router.fabric();
  const std::vector<EndpointId>& members = plane.members;
  // An aggregation manager spreads its trees over the switches.
  const SwitchTree tree(fabric, router.health(), members,
                        shape == Shape::reduction ? std::optional(hash(0, members[0].value)) : std::nullopt);
  std::unordered_set<std::uint32_t> taken;
  for (std::size_t i = 0; i < plane.branches.size(); ++i) {
    Branch& branch = plane.branches[i];
    branch.routed = tree.append_path(members[2 * i], members[2 * i + 1], branch.links);
    for (const LinkId link : branch.links) branch.delay += fabric.delay(link);
    std::erase_if(branch.links, [&](LinkId link) { return !taken.insert(link.value).second; });
  }
}

}  // namespace

std::vector<Branch> find_branches(const EdgeRouter& router, Shape shape, std::span<const Edge> edges) {
  const Fabric& fabric = router.router().fabric();
  std::vector<std::uint32_t> crossing;
  std::uint32_t ports = ~0U;
  for (std::uint32_t i = 0; i < edges.size(); ++i) {
    if (!router.crosses_fabric(edges[i])) continue;
    crossing.push_back(i);
    ports = std::min({ports, fabric.gpus()[edges[i].source].endpoints.size(),
                      fabric.gpus()[edges[i].destination].endpoints.size()});
  }
  std::vector<Branch> branches;
  for (std::uint32_t port = 0; port < ports && !crossing.empty(); ++port) {
    std::map<std::uint16_t, PlaneTree> planes;
    for (const std::uint32_t i : crossing) {
      const GpuId source = edges[i].source;
      const EndpointId to = fabric.gpus()[edges[i].destination].endpoints.first + port;
      const auto [from, relay] =
          router.port_in_plane(source, fabric.gpus()[source].endpoints.first + port, fabric.plane_of(to));
      PlaneTree& plane = planes[fabric.plane_of(to)];
      plane.members.insert(plane.members.end(), {from, to});
      Branch& branch = plane.branches.emplace_back(Branch{.edge = i, .stripes = ports});
      fabric.for_each_nvlink(source, relay, 0,
                             [&](LinkId link, double /*share*/) { branch.links.push_back(link); });
    }
    for (auto& [number, plane] : planes) {
      route_tree(router.router(), shape, plane);
      std::ranges::move(plane.branches, std::back_inserter(branches));
    }
  }
  std::ranges::stable_sort(branches, {}, &Branch::edge);
  return branches;
}

}  // namespace closim::inline network
