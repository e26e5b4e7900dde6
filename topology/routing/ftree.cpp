// The `ftree` engine, after OpenSM's osm_ucast_ftree.c. Each adapter gets one path down from one root, over
// the least used cables, and every other switch forwards toward that path. On a non-blocking tree, no two
// flows of a shift (host i to host i + s) then share a link.

#include <boost/container/small_vector.hpp>

#include "base/hash.hpp"
#include "topology/routing/engine.hpp"
#include "topology/routing/valley_free.hpp"

namespace closim::inline routing {
namespace {

constexpr std::uint32_t most_ranks = 8;

struct FatTree {
  // The parallel cables between two switches.
  struct PortGroup {
    SwitchId peer;
    std::vector<Subnet::Isl> cables;
  };
  struct Switch {
    std::vector<PortGroup> up;  // in an order that is the same on every switch of a regular tree
    std::vector<SwitchId> down;
    std::vector<SwitchId> roots;  // that it can climb to, in table order
  };

  SwitchRanks ranks;  // 0 is the top
  IdVector<SwitchId, Switch> switches;
  std::vector<SwitchId> leaves = {};  // in depth-first order
};

bool is_compute_node(const EngineInput& input, const Subnet::Adapter& adapter) {
  return !input.spec.compute_nodes || input.spec.compute_nodes->contains(input.fabric.guid(adapter.endpoint));
}

std::ptrdiff_t count_compute_nodes(const EngineInput& input, SwitchId at) {
  return std::ranges::count_if(input.subnet.switches[at].adapters, [&](const Subnet::Adapter& adapter) {
    return is_compute_node(input, adapter);
  });
}

std::uint32_t deepest(const SwitchRanks& ranks) {
  std::uint32_t found = 0;
  for (const std::uint32_t rank : ranks) found = rank == unranked ? found : std::max(found, rank);
  return found;
}

// With no roots given, they are the switches farthest from any adapter.
SwitchRanks rank_switches(const EngineInput& input) {
  if (input.roots && !input.roots->empty()) return rank_from(input.subnet, *input.roots);
  const SwitchRanks heights = rank_from(input.subnet, input.subnet.by_adapter_count());
  const std::uint32_t top = deepest(heights);
  return rank_from(input.subnet,
                   input.subnet.switches_where([&](SwitchId id) { return heights[id] == top; }));
}

void orient(const Subnet& subnet, SwitchId at, FatTree& tree) {
  std::map<SwitchId, std::vector<Subnet::Isl>> cables;
  for (const Subnet::Isl& isl : subnet.switches[at].isls) cables[isl.peer].push_back(isl);
  FatTree::Switch& own = tree.switches[at];
  for (auto& [peer, isls] : cables) {
    if (tree.ranks[peer] > tree.ranks[at]) own.down.push_back(peer);
    if (tree.ranks[peer] >= tree.ranks[at]) continue;
    own.up.push_back({peer, std::move(isls)});
    own.roots.insert(own.roots.end(), tree.switches[peer].roots.begin(), tree.switches[peer].roots.end());
  }
  if (own.up.empty()) own.roots = {at};
  std::ranges::sort(own.roots);
  own.roots.erase(std::unique(own.roots.begin(), own.roots.end()), own.roots.end());
  std::ranges::stable_sort(
      own.up, {}, [&](const FatTree::PortGroup& up) { return tree.switches[up.peer].roots.front(); });
  std::ranges::sort(own.down, {}, [&](SwitchId id) { return subnet.switches[id].node; });
}

void list_leaves(const EngineInput& input, SwitchId at, FatTree& tree, std::vector<bool>& seen) {
  if (seen[at.value]) return;
  seen[at.value] = true;
  if (count_compute_nodes(input, at) > 0) tree.leaves.push_back(at);
  for (const SwitchId child : tree.switches[at].down) list_leaves(input, child, tree, seen);
}

FatTree read_fat_tree(const EngineInput& input) {
  const Subnet& subnet = input.subnet;
  FatTree tree{rank_switches(input), IdVector<SwitchId, FatTree::Switch>(subnet.switches.size())};
  std::vector<SwitchId> top_down = subnet.switches.ids().list();
  std::ranges::sort(top_down, {},
                    [&](SwitchId id) { return std::pair(tree.ranks[id], subnet.switches[id].node); });
  for (const SwitchId id : top_down) orient(subnet, id, tree);
  std::vector<bool> seen(subnet.switches.size());
  for (const SwitchId id : top_down) {
    if (tree.ranks[id] == 0) list_leaves(input, id, tree, seen);
  }
  return tree;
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
        input.name(first), input.name(id), difference);
  }
  return {};
}

// By the rules of OpenSM. Empty if it would route the tree.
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
        input.name(leaf));
  }
  if (leaf_rank == 0 || leaf_rank >= most_ranks)
    return fmt::format("the tree has {} tiers, and not 2 to {}", leaf_rank + 1, most_ranks);
  return input.roots ? "" : irregularity(input, tree);
}

// A switch on the path from a root down to an adapter.
struct PathHop {
  SwitchId at;
  std::uint32_t ordinal = 0;  // how many paths crossed this switch before this one
  Slot down = no_slot;
};

class DownPaths {
 public:
  DownPaths(const EngineInput& input, const FatTree& tree, std::uint32_t tie_order)
      : tree_(tree),
        tie_order_(tie_order),
        hops_(tree.switches.size()),
        paths_through_(tree.switches.size()),
        uses_(tree.switches.size()) {
    const Subnet& subnet = input.subnet;
    std::ptrdiff_t most_hosts = 0;
    for (const SwitchId id : subnet.switches.ids()) {
      uses_[id].resize(subnet.switches[id].slots);
      if (tree.ranks[id] != unranked) hops_[id].resize(subnet.switches[id].adapters.size() * tree.ranks[id]);
      most_hosts = std::max(most_hosts, count_compute_nodes(input, id));
    }
    const auto reserve_for = [&](SwitchId id, bool compute_nodes) {
      const std::vector<Subnet::Adapter>& adapters = subnet.switches[id].adapters;
      for (std::size_t i = 0; i < adapters.size() && !hops_[id].empty(); ++i) {
        if (is_compute_node(input, adapters[i]) == compute_nodes) reserve(id, &hops_[id][i * tree.ranks[id]]);
      }
    };
    for (const SwitchId leaf : tree.leaves) {
      CLOSIM_ASSERT(tree.ranks[leaf] < most_ranks);
      reserve_for(leaf, true);
      // As in OpenSM, dummy hosts pad a leaf that is not full, which keeps the round-robin aligned.
      std::vector<PathHop> unused(tree.ranks[leaf]);
      for (auto n = count_compute_nodes(input, leaf); n < most_hosts; ++n) reserve(leaf, unused.data());
    }
    for (const SwitchId id : subnet.switches.ids()) reserve_for(id, false);
  }

  // The paths to the switch's adapters, end to end. Each has a hop for each rank above, from the root down.
  [[nodiscard]] const std::vector<PathHop>& to(SwitchId leaf) const { return hops_[leaf]; }

 private:
  void reserve(SwitchId at, PathHop* hops) {
    for (std::uint32_t rank = tree_.ranks[at]; rank > 0; --rank) {
      const Subnet::Isl* best = nullptr;
      const auto load = [&](const Subnet::Isl& cable) {
        return std::pair(uses_[at][cable.slot], tie_order_ == 0
                                                    ? paths_through_[cable.peer]
                                                    : hash(hash(tie_order_, at.value), cable.peer.value));
      };
      for (const FatTree::PortGroup& up : tree_.switches[at].up) {
        for (std::size_t i = 0; i < up.cables.size(); ++i) {
          const Subnet::Isl& cable = up.cables[(paths_through_[up.peer] + i) % up.cables.size()];
          if (best == nullptr || load(cable) < load(*best)) best = &cable;
        }
      }
      if (best == nullptr) return;
      ++uses_[at][best->slot];
      at = best->peer;
      hops[rank - 1] = {.at = at, .ordinal = paths_through_[at], .down = best->far_slot};
      ++paths_through_[at];
    }
  }

  const FatTree& tree_;
  std::uint32_t tie_order_;
  IdVector<SwitchId, std::vector<PathHop>> hops_;
  IdVector<SwitchId, std::uint32_t> paths_through_;
  IdVector<SwitchId, std::vector<std::uint32_t>> uses_;  // by slot
};

// One switch's preferred ports: down an adapter's path if the switch is on it, or else up toward it.
class PreferredPorts {
 public:
  PreferredPorts(const FatTree& tree, const DownPaths& paths, SwitchId at)
      : tree_(tree),
        paths_(paths),
        at_(at),
        rank_(tree.ranks[at]),
        to_parent_(tree.switches.size()),
        to_root_(tree.switches.size()),
        next_cable_(tree.switches.size()) {
    for (const FatTree::PortGroup& up : tree.switches[at].up) {
      to_parent_[up.peer] = &up;
      for (const SwitchId root : tree.switches[up.peer].roots) to_root_[root].push_back(&up);
    }
  }

  void operator()(SwitchId target, std::uint32_t lid_offset, std::vector<Slot>& slots) {
    const std::vector<PathHop>& hops = paths_.to(target);
    const std::uint32_t depth = tree_.ranks[target];
    if (lid_offset == switch_lid || rank_ > depth || target == at_) return;
    for (std::size_t first = 0; first < hops.size(); first += depth)
      slots.push_back(preferred_slot({&hops[first], depth}));
  }

 private:
  Slot preferred_slot(std::span<const PathHop> path) {
    if (rank_ < path.size() && path[rank_].at == at_) return path[rank_].down;
    if (rank_ == 0) return no_slot;
    const FatTree::PortGroup* up = to_parent_[path[rank_ - 1].at];
    if (up == nullptr) {
      const auto& choices = to_root_[path[0].at];
      if (choices.empty()) return no_slot;
      up = choices[choices.size() == 1 ? 0 : path[0].ordinal % choices.size()];
    }
    std::uint32_t& next = next_cable_[up->peer];
    const Slot slot = up->cables[next].slot;
    next = next + 1 == up->cables.size() ? 0 : next + 1;
    return slot;
  }

  const FatTree& tree_;
  const DownPaths& paths_;
  SwitchId at_;
  std::uint32_t rank_;
  IdVector<SwitchId, const FatTree::PortGroup*> to_parent_;
  IdVector<SwitchId, boost::container::small_vector<const FatTree::PortGroup*, 1>> to_root_;
  IdVector<SwitchId, std::uint32_t> next_cable_;  // round-robin over parallel cables
};

// If no uplink is missing, round-robin over the parents is best, and the order of ties does not matter.
bool has_all_uplinks(const FatTree& tree) {
  std::map<std::uint32_t, std::pair<std::size_t, std::size_t>> usual;
  for (const SwitchId id : tree.switches.ids()) {
    for (const FatTree::PortGroup& up : tree.switches[id].up) {
      const std::pair own(tree.switches[id].up.size(), up.cables.size());
      if (usual.try_emplace(tree.ranks[id], own).first->second != own) return false;
    }
  }
  return true;
}

}  // namespace

EngineResult route_ftree(const EngineInput& input) {
  const Subnet& subnet = input.subnet;
  if (input.fabric.sites() > 1) return "the links between sites join switches of one rank";
  if (subnet.lmc > 0) return "it needs an lmc of 0";
  if (subnet.switches.size() < 2) return "it needs at least two switches";
  const FatTree tree = read_fat_tree(input);
  if (std::string reason = reason_to_refuse(input, tree); !reason.empty()) return reason;
  const ValleyFreeCosts costs(subnet, tree.ranks, subnet.switches.ids().list());
  const auto candidates = [&](SwitchId at, SwitchId target, std::vector<Slot>& slots) {
    costs.append_next(at, target, slots);
  };
  const auto route = [&](std::uint32_t tie_order) {
    const DownPaths paths(input, tree, tie_order);
    return balance_ports(
        subnet, candidates, [&](SwitchId at) { return PreferredPorts(tree, paths, at); }, tree.leaves);
  };
  return EngineOutput{has_all_uplinks(tree) ? route(0) : best_of_tie_orders(subnet, route)};
}

}  // namespace closim::inline routing
