// ftree: each adapter gets one way down from one root, over the least used cables, and every other switch is
// steered onto it. On a non-blocking tree no shift of the hosts then collides.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <map>

#include "base/hash.hpp"
#include "topology/routing/fat_tree.hpp"
#include "topology/routing/port_balancer.hpp"
#include "topology/routing/tie_orders.hpp"
#include "topology/routing/valley_free.hpp"

namespace closim {
namespace {

// A switch on an adapter's way down.
struct Stop {
  SwitchId at;
  std::uint32_t turn = 0;  // how many ways passed it before this one
  Slot down = no_slot;
};

class Ways {
 public:
  Ways(const EngineInput& input, const FatTree& tree, std::uint32_t tie_order)
      : tree_(tree),
        tie_order_(tie_order),
        stops_(tree.switches.size()),
        passed_(tree.switches.size()),
        uses_(tree.switches.size()) {
    const Subnet& subnet = input.subnet;
    const auto computes = [&](const Subnet::Adapter& adapter) {
      return is_compute_node(input, adapter.endpoint);
    };
    std::ptrdiff_t fullest = 0;
    for (const SwitchId id : subnet.switches.ids()) {
      uses_[id].resize(subnet.switches[id].slots);
      if (tree.ranks[id] != unranked) stops_[id].resize(subnet.switches[id].adapters.size() * tree.ranks[id]);
      fullest = std::max(fullest, std::ranges::count_if(subnet.switches[id].adapters, computes));
    }
    const auto reserve_for = [&](SwitchId id, bool compute_nodes) {
      const std::vector<Subnet::Adapter>& adapters = subnet.switches[id].adapters;
      for (std::size_t i = 0; i < adapters.size() && !stops_[id].empty(); ++i) {
        if (computes(adapters[i]) == compute_nodes) reserve(id, &stops_[id][i * tree.ranks[id]]);
      }
    };
    for (const SwitchId leaf : tree.leaves) {
      reserve_for(leaf, true);
      // Absent hosts take their turns too, which keeps the rotation in step.
      std::vector<Stop> unused(tree.ranks[leaf]);
      for (auto n = std::ranges::count_if(subnet.switches[leaf].adapters, computes); n < fullest; ++n)
        reserve(leaf, unused.data());
    }
    for (const SwitchId id : subnet.switches.ids()) reserve_for(id, false);
  }

  // For each adapter of the switch in turn, a stop for each rank above it, from the root down.
  [[nodiscard]] const std::vector<Stop>& to(SwitchId leaf) const { return stops_[leaf]; }

 private:
  void reserve(SwitchId at, Stop* stops) {
    for (std::uint32_t rank = tree_.ranks[at]; rank-- > 0; at = stops[rank].at) {
      const Subnet::Trunk* best = nullptr;
      const auto load = [&](const Subnet::Trunk& cable) {
        return std::pair(uses_[at][cable.slot], tie_order_ == 0
                                                    ? passed_[cable.peer]
                                                    : hash(hash(tie_order_, at.value), cable.peer.value));
      };
      for (const FatTree::Bundle& up : tree_.switches[at].up) {
        for (std::size_t i = 0; i < up.cables.size(); ++i) {
          const Subnet::Trunk& cable = up.cables[(passed_[up.peer] + i) % up.cables.size()];
          if (best == nullptr || load(cable) < load(*best)) best = &cable;
        }
      }
      if (best == nullptr) return;
      ++uses_[at][best->slot];
      stops[rank] = {best->peer, passed_[best->peer]++, best->far_slot};
    }
  }

  const FatTree& tree_;
  std::uint32_t tie_order_;
  IdVector<SwitchId, std::vector<Stop>> stops_;
  IdVector<SwitchId, std::uint32_t> passed_;
  IdVector<SwitchId, std::vector<std::uint32_t>> uses_;  // by slot
};

// One switch's wishes.
class Steering {
 public:
  Steering(const FatTree& tree, const Ways& ways, SwitchId at)
      : tree_(tree),
        ways_(ways),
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
    const std::vector<Stop>& stops = ways_.to(target);
    const std::uint32_t depth = tree_.ranks[target];
    if (lid_offset == switch_lid || rank_ > depth || target == at_) return;
    for (std::size_t first = 0; first < stops.size(); first += depth)
      slots.push_back(wish({&stops[first], depth}));
  }

 private:
  Slot wish(std::span<const Stop> way) {
    if (rank_ < way.size() && way[rank_].at == at_) return way[rank_].down;
    if (rank_ == 0) return no_slot;
    const FatTree::Bundle* up = to_parent_[way[rank_ - 1].at];
    if (up == nullptr) {
      const auto& choices = to_root_[way[0].at];
      if (choices.empty()) return no_slot;
      up = choices[choices.size() == 1 ? 0 : way[0].turn % choices.size()];
    }
    std::uint32_t& next = next_cable_[up->peer];
    const Slot slot = up->cables[next].slot;
    next = next + 1 == up->cables.size() ? 0 : next + 1;
    return slot;
  }

  const FatTree& tree_;
  const Ways& ways_;
  SwitchId at_;
  std::uint32_t rank_;
  IdVector<SwitchId, const FatTree::Bundle*> to_parent_;
  IdVector<SwitchId, boost::container::small_vector<const FatTree::Bundle*, 1>> to_root_;
  IdVector<SwitchId, std::uint32_t> next_cable_;  // parallel cables take turns
};

// Then rotating through the parents is best, and no luck is involved.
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
  const std::variant<FatTree, std::string> read = read_fat_tree(input);
  if (const auto* const reason = std::get_if<std::string>(&read)) return *reason;
  const auto& tree = std::get<FatTree>(read);
  const Subnet& subnet = input.subnet;
  std::vector<SwitchId> everyone = subnet.switches.ids().list();
  const ValleyFreeCosts costs(subnet, tree.ranks, everyone);

  const auto candidates = [&](SwitchId at, SwitchId target, std::vector<Slot>& slots) {
    costs.append_next(at, target, slots);
  };
  const auto route = [&](std::uint32_t tie_order) {
    const Ways ways(input, tree, tie_order);
    return balance_ports(
        subnet, candidates, [&](SwitchId at) { return Steering(tree, ways, at); }, tree.leaves);
  };
  return EngineOutput{has_all_uplinks(tree) ? route(0) : best_of_tie_orders(subnet, route)};
}

}  // namespace closim
