// The `ftree` engine, after OpenSM's osm_ucast_ftree.c. Each adapter gets one path down from one root, over
// the least used cables, and every other switch forwards toward that path. On a non-blocking tree, no two
// flows of a shift (host i to host i + s) then share a link.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <map>

#include "base/hash.hpp"
#include "topology/routing/fat_tree.hpp"
#include "topology/routing/port_balancer.hpp"
#include "topology/routing/tie_orders.hpp"
#include "topology/routing/valley_free.hpp"

namespace closim::inline routing {
namespace {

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
    const auto computes = [&](const Subnet::Adapter& adapter) {
      return is_compute_node(input, adapter.endpoint);
    };
    std::ptrdiff_t most_hosts = 0;
    for (const SwitchId id : subnet.switches.ids()) {
      uses_[id].resize(subnet.switches[id].slots);
      if (tree.ranks[id] != unranked) hops_[id].resize(subnet.switches[id].adapters.size() * tree.ranks[id]);
      most_hosts = std::max(most_hosts, std::ranges::count_if(subnet.switches[id].adapters, computes));
    }
    const auto reserve_for = [&](SwitchId id, bool compute_nodes) {
      const std::vector<Subnet::Adapter>& adapters = subnet.switches[id].adapters;
      for (std::size_t i = 0; i < adapters.size() && !hops_[id].empty(); ++i) {
        if (computes(adapters[i]) == compute_nodes) reserve(id, &hops_[id][i * tree.ranks[id]]);
      }
    };
    for (const SwitchId leaf : tree.leaves) {
      reserve_for(leaf, true);
      // As in OpenSM, dummy hosts pad a leaf that is not full, which keeps the round-robin aligned.
      std::vector<PathHop> unused(tree.ranks[leaf]);
      for (auto n = std::ranges::count_if(subnet.switches[leaf].adapters, computes); n < most_hosts; ++n)
        reserve(leaf, unused.data());
    }
    for (const SwitchId id : subnet.switches.ids()) reserve_for(id, false);
  }

  // The paths to the switch's adapters, end to end. Each has a hop for each rank above, from the root down.
  [[nodiscard]] const std::vector<PathHop>& to(SwitchId leaf) const { return hops_[leaf]; }

 private:
  void reserve(SwitchId at, PathHop* hops) {
    for (std::uint32_t rank = tree_.ranks[at]; rank-- > 0; at = hops[rank].at) {
      const Subnet::Trunk* best = nullptr;
      const auto load = [&](const Subnet::Trunk& cable) {
        return std::pair(uses_[at][cable.slot], tie_order_ == 0
                                                    ? paths_through_[cable.peer]
                                                    : hash(hash(tie_order_, at.value), cable.peer.value));
      };
      for (const FatTree::Bundle& up : tree_.switches[at].up) {
        for (std::size_t i = 0; i < up.cables.size(); ++i) {
          const Subnet::Trunk& cable = up.cables[(paths_through_[up.peer] + i) % up.cables.size()];
          if (best == nullptr || load(cable) < load(*best)) best = &cable;
        }
      }
      if (best == nullptr) return;
      ++uses_[at][best->slot];
      hops[rank] = {best->peer, paths_through_[best->peer]++, best->far_slot};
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
    for (const FatTree::Bundle& up : tree.switches[at].up) {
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
    const FatTree::Bundle* up = to_parent_[path[rank_ - 1].at];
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
  IdVector<SwitchId, const FatTree::Bundle*> to_parent_;
  IdVector<SwitchId, boost::container::small_vector<const FatTree::Bundle*, 1>> to_root_;
  IdVector<SwitchId, std::uint32_t> next_cable_;  // round-robin over parallel cables
};

// If no uplink is missing, round-robin over the parents is best, and the order of ties does not matter.
bool has_all_uplinks(const FatTree& tree) {
  std::map<std::uint32_t, std::pair<std::size_t, std::size_t>> usual;
  for (const SwitchId id : tree.switches.ids()) {
    for (const FatTree::Bundle& up : tree.switches[id].up) {
      const std::pair own(tree.switches[id].up.size(), up.cables.size());
      if (usual.try_emplace(tree.ranks[id], own).first->second != own) return false;
    }
  }
  return true;
}

}  // namespace

EngineResult route_ftree(const EngineInput& input) {
  if (input.fabric.sites() > 1) return std::string("the links between sites join switches of one rank");
  const std::variant<FatTree, std::string> read = read_fat_tree(input);
  if (const auto* const reason = std::get_if<std::string>(&read)) return *reason;
  const auto& tree = std::get<FatTree>(read);
  const Subnet& subnet = input.subnet;
  std::vector<SwitchId> all_switches = subnet.switches.ids().list();
  const ValleyFreeCosts costs(subnet, tree.ranks, all_switches);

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
