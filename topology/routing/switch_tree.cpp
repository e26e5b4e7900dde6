#include "topology/routing/switch_tree.hpp"

#include <boost/dynamic_bitset.hpp>

#include "base/assert.hpp"
#include "base/hash.hpp"

namespace closim::inline routing {

// The switches with the fewest hops to their farthest leaf, by breadth-first search from all the leaves.
std::vector<NodeId> SwitchTree::centers(const std::vector<NodeId>& leaves) const {
  using Reach = boost::dynamic_bitset<>;
  std::map<NodeId, Reach> frontier;
  for (std::size_t i = 0; i < leaves.size(); ++i)
    frontier.try_emplace(leaves[i], leaves.size()).first->second.set(i);
  std::unordered_map<std::uint32_t, Reach> reach;
  std::vector<NodeId> found;
  while (!frontier.empty()) {
    for (auto& [node, arrived] : frontier) {
      Reach& known = reach.try_emplace(node.value, leaves.size()).first->second;
      arrived -= known;
      known |= arrived;
      if (known.all()) found.push_back(node);
    }
    if (!found.empty()) break;
    std::map<NodeId, Reach> next;
    for (const auto& [node, arrived] : frontier) {
      if (arrived.none()) continue;
      for (const LinkId link : fabric_.links_from(node)) {
        if (health_.up(link) && fabric_.is_switch(fabric_.to(link)))
          next.try_emplace(fabric_.to(link), leaves.size()).first->second |= arrived;
      }
    }
    frontier = std::move(next);
  }
  return found;
}

SwitchTree::SwitchTree(const Fabric& fabric, const Health& health, std::span<const EndpointId> members,
                       std::optional<std::uint64_t> spread)
    : fabric_(fabric), health_(health) {
  std::vector<NodeId> leaves;
  for (const EndpointId member : members) leaves.push_back(fabric.leaf_of(member));
  std::ranges::sort(leaves);
  leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
  const std::vector<NodeId> roots = centers(leaves);
  if (roots.empty()) return;
  std::vector<NodeId> queue = {roots[spread ? pick(*spread, size32(roots)) : 0]};
  parent_link_[queue[0].value] = {};
  for (std::size_t next = 0, missing = leaves.size() - (std::ranges::binary_search(leaves, queue[0]) ? 1 : 0);
       missing > 0; ++next) {
    CLOSIM_ASSERT(next < queue.size());
    for (const LinkId link : fabric.links_from(queue[next])) {
      const NodeId to = fabric.to(link);
      if (!health.up(link) || !fabric.is_switch(to) || !parent_link_.try_emplace(to.value, link).second)
        continue;
      queue.push_back(to);
      if (std::ranges::binary_search(leaves, to)) --missing;
    }
  }
}

std::vector<LinkId> SwitchTree::from_root(EndpointId member) const {
  std::vector<LinkId> links;
  for (LinkId link = down_link(member); link.valid(); link = parent_link_.at(fabric_.from(link).value))
    links.push_back(link);
  std::ranges::reverse(links);
  return links;
}

bool SwitchTree::append_path(EndpointId source, EndpointId destination, std::vector<LinkId>& path) const {
  if (parent_link_.empty() || !health_.up(up_link(source)) || !health_.up(up_link(destination))) return false;
  const std::vector<LinkId> up = from_root(source);
  const std::vector<LinkId> down = from_root(destination);
  const auto [fork_up, fork_down] = std::ranges::mismatch(up, down);
  for (auto link = up.end(); link != fork_up; --link) path.push_back(reverse(*std::prev(link)));
  path.insert(path.end(), fork_down, down.end());
  return true;
}

}  // namespace closim::inline routing
