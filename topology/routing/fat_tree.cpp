#include "topology/routing/fat_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace closim::inline routing {
namespace {

constexpr std::uint32_t most_ranks = 8;

std::uint32_t deepest(const Ranks& ranks) {
  std::uint32_t found = 0;
  for (const std::uint32_t rank : ranks) found = rank == unranked ? found : std::max(found, rank);
  return found;
}

// With no roots given, they are the switches farthest from any adapter.
Ranks rank_switches(const EngineInput& input) {
  if (input.roots && !input.roots->empty()) return rank_from(input.subnet, *input.roots);
  const Ranks heights = rank_from(input.subnet, input.subnet.by_adapter_count());
  const std::uint32_t top = deepest(heights);
  std::vector<SwitchId> roots;
  for (const SwitchId id : heights.ids()) {
    if (heights[id] == top) roots.push_back(id);
  }
  return rank_from(input.subnet, roots);
}

void orient(const Subnet& subnet, SwitchId at, FatTree& tree) {
  std::map<SwitchId, std::vector<Subnet::Trunk>> cables;
  for (const Subnet::Trunk& trunk : subnet.switches[at].trunks) cables[trunk.peer].push_back(trunk);
  FatTree::Switch& own = tree.switches[at];
  for (auto& [peer, trunks] : cables) {
    if (tree.ranks[peer] > tree.ranks[at]) own.down.push_back(peer);
    if (tree.ranks[peer] >= tree.ranks[at]) continue;
    own.up.push_back({peer, std::move(trunks)});
    own.roots.insert(own.roots.end(), tree.switches[peer].roots.begin(), tree.switches[peer].roots.end());
  }
  if (own.up.empty()) own.roots = {at};
  std::ranges::sort(own.roots);
  own.roots.erase(std::unique(own.roots.begin(), own.roots.end()), own.roots.end());
  std::ranges::stable_sort(own.up, {},
                           [&](const FatTree::Bundle& up) { return tree.switches[up.peer].roots.front(); });
  std::ranges::sort(own.down, {}, [&](SwitchId id) { return subnet.switches[id].node; });
}

void list_leaves(const EngineInput& input, SwitchId at, FatTree& tree, std::vector<bool>& seen) {
  if (seen[at.value]) return;
  seen[at.value] = true;
  const auto computes = [&](const Subnet::Adapter& adapter) {
    return is_compute_node(input, adapter.endpoint);
  };
  if (std::ranges::any_of(input.subnet.switches[at].adapters, computes)) tree.leaves.push_back(at);
  for (const SwitchId child : tree.switches[at].down) list_leaves(input, child, tree, seen);
}

std::string irregularity(const EngineInput& input, const FatTree& tree) {
  const std::uint32_t leaf_rank = tree.ranks[tree.leaves.front()];
  std::map<std::uint32_t, SwitchId> first_of_rank;
  for (const SwitchId id : tree.switches.ids()) {
    if (tree.ranks[id] == unranked) continue;
    const SwitchId first = first_of_rank.try_emplace(tree.ranks[id], id).first->second;
    if (first == id) continue;
    const FatTree::Switch& own = tree.switches[id];
    const FatTree::Switch& model = tree.switches[first];
    std::string_view difference;
    if (own.up.size() != model.up.size()) {
      difference = "upper neighbors";
    } else if (tree.ranks[id] != leaf_rank && own.down.size() != model.down.size()) {
      difference = "lower neighbors";
    } else if (std::ranges::any_of(
                   own.up, [&](const auto& up) { return up.cables.size() != model.up[0].cables.size(); })) {
      difference = "parallel cables";
    } else {
      continue;
    }
    return fmt::format(
        "'{}' and '{}' differ in their number of {}; naming the top switches in network.subnet_manager.roots "
        "lifts that rule",
        input.fabric.name(input.subnet.switches[first].node),
        input.fabric.name(input.subnet.switches[id].node), difference);
  }
  return {};
}

std::string reason_to_refuse(const EngineInput& input, const FatTree& tree) {
  if (deepest(tree.ranks) == 0)
    return "every switch has an adapter or is a root; name the top switches in network.subnet_manager.roots";
  if (tree.leaves.size() < 2) return "fewer than two switches have compute nodes";
  const std::uint32_t leaf_rank = input.roots ? tree.ranks[tree.leaves.front()] : deepest(tree.ranks);
  for (const SwitchId leaf : tree.leaves) {
    if (tree.ranks[leaf] == leaf_rank) continue;
    return fmt::format(
        "adapters hang from switches of different ranks, such as '{}'; list the real hosts in "
        "network.subnet_manager.compute_nodes",
        input.fabric.name(input.subnet.switches[leaf].node));
  }
  if (leaf_rank == 0 || leaf_rank >= most_ranks)
    return fmt::format("the tree has {} tiers, and not 2 to {}", leaf_rank + 1, most_ranks);
  return input.roots ? "" : irregularity(input, tree);
}

}  // namespace

bool is_compute_node(const EngineInput& input, EndpointId endpoint) {
  return !input.spec.compute_nodes || input.spec.compute_nodes->contains(input.fabric.guid(endpoint));
}

std::variant<FatTree, std::string> read_fat_tree(const EngineInput& input) {
  const Subnet& subnet = input.subnet;
  if (subnet.lmc > 0) return "it needs an lmc of 0";
  if (subnet.switches.size() < 2) return "it needs at least two switches";
  FatTree tree{rank_switches(input), IdVector<SwitchId, FatTree::Switch>(subnet.switches.size()), {}};
  std::vector<SwitchId> top_down = subnet.switches.ids().list();
  std::ranges::sort(top_down, {},
                    [&](SwitchId id) { return std::pair(tree.ranks[id], subnet.switches[id].node); });
  for (const SwitchId id : top_down) orient(subnet, id, tree);
  std::vector<bool> seen(subnet.switches.size());
  for (const SwitchId id : top_down) {
    if (tree.ranks[id] == 0) list_leaves(input, id, tree, seen);
  }
  if (std::string reason = reason_to_refuse(input, tree); !reason.empty()) return reason;
  return tree;
}

}  // namespace closim::inline routing
