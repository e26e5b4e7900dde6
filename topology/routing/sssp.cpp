// The `sssp` and `dfsssp` engines (Hoefler, Schneider and Lumsdaine, 2009; Domke, Hoefler and Nagel, 2011),
// after OpenSM's osm_ucast_dfsssp.c. Each LID in turn gets the shortest paths that carry the fewest routes so
// far. dfsssp then spreads the routes over virtual lanes, to be free of credit loops.
#include <fmt/core.h>

#include <algorithm>

#include "base/hash.hpp"
#include "topology/routing/engine.hpp"
#include "topology/routing/lanes.hpp"
#include "topology/routing/ranks.hpp"
#include "topology/routing/tie_orders.hpp"

namespace closim::inline routing {
namespace {

class WeightedRoutes {
 public:
  WeightedRoutes(const Subnet& subnet, std::uint32_t tie_order)
      : subnet_(subnet),
        tie_order_(tie_order),
        tables_(subnet),
        weights_(subnet.switches.size()),
        visits_(subnet.switches.size()) {
    for (const SwitchId id : subnet.switches.ids()) weights_[id].resize(subnet.switches[id].slots);
  }

  // Lists the switches by their distance from the target, each with its cables that lead closer.
  void set_target(SwitchId target) {
    target_ = target;
    const Ranks hops = rank_from(subnet_, {&target, 1});
    order_.clear();
    for (const SwitchId id : hops.ids()) {
      if (id == target || hops[id] == unranked) continue;
      order_.push_back(id);
      std::vector<Subnet::Trunk>& closer = visits_[id].closer;
      closer.clear();
      std::ranges::copy_if(subnet_.switches[id].trunks, std::back_inserter(closer),
                           [&](const Subnet::Trunk& trunk) { return hops[trunk.peer] < hops[id]; });
      std::ranges::stable_sort(
          closer, {}, [&](const Subnet::Trunk& trunk) { return hash(tie_order_, trunk.peer.value); });
    }
    std::ranges::stable_sort(order_, {}, [&](SwitchId id) { return hops[id]; });
  }

  void route(Lid lid, Slot last_hop) {
    tables_.set(target_, lid, last_hop);
    visits_[target_].distance = 0;
    for (const SwitchId at : order_) choose(at, lid);
    for (std::size_t i = order_.size(); i-- > 0;) {
      const Visit& visit = visits_[order_[i]];
      weights_[order_[i]][visit.chosen->slot] += visit.senders;
      visits_[visit.chosen->peer].senders += visit.senders;
    }
  }

  ForwardingTables take_tables() { return std::move(tables_); }

 private:
  struct Visit {
    std::vector<Subnet::Trunk> closer;
    const Subnet::Trunk* chosen = nullptr;
    std::uint64_t distance = 0;
    std::uint64_t senders = 0;  // LIDs whose routes pass this switch
  };

  // On a tie, the neighbor with the lighter path to the target wins, as it would in Dijkstra's algorithm.
  void choose(SwitchId at, Lid lid) {
    Visit& visit = visits_[at];
    visit.chosen = &*std::ranges::min_element(visit.closer, {}, [&](const Subnet::Trunk& trunk) {
      return std::pair(visits_[trunk.peer].distance + weights_[at][trunk.slot], visits_[trunk.peer].distance);
    });
    visit.distance = visits_[visit.chosen->peer].distance + weights_[at][visit.chosen->slot];
    visit.senders = 1 + subnet_.switches[at].adapters.size() * subnet_.lids_per_port();
    tables_.set(at, lid, visit.chosen->slot);
  }

  const Subnet& subnet_;
  std::uint32_t tie_order_;
  ForwardingTables tables_;
  IdVector<SwitchId, std::vector<std::uint64_t>> weights_;  // by slot
  IdVector<SwitchId, Visit> visits_;
  SwitchId target_;
  std::vector<SwitchId> order_;
};

ForwardingTables route_with_ties(const Subnet& subnet, std::uint32_t tie_order, const CancelFlag& cancel) {
  WeightedRoutes routes(subnet, tie_order);
  for (const SwitchId leaf : subnet.by_adapter_count()) {
    cancel.check();
    routes.set_target(leaf);
    for (const Subnet::Adapter& adapter : subnet.switches[leaf].adapters) {
      for (std::uint32_t offset = 0; offset < subnet.lids_per_port(); ++offset)
        routes.route(adapter.lid + offset, adapter.slot);
    }
  }
  for (const SwitchId id : subnet.switches.ids()) {
    routes.set_target(id);
    routes.route(subnet.switches[id].lid, no_slot);
  }
  return routes.take_tables();
}

ForwardingTables weighted_tables(const EngineInput& input) {
  const Subnet& subnet = input.subnet;
  return best_of_tie_orders(
      subnet, [&](std::uint32_t order) { return route_with_ties(subnet, order, input.cancel); });
}

}  // namespace

EngineResult route_sssp(const EngineInput& input) { return EngineOutput{weighted_tables(input)}; }

EngineResult route_dfsssp(const EngineInput& input) {
  ForwardingTables tables = weighted_tables(input);
  std::optional<Lanes> lanes =
      assign_lanes(input.fabric, input.subnet, tables, input.spec.virtual_lanes, input.cancel);
  if (!lanes)
    return fmt::format("its routes need more than the {} virtual lanes that there are",
                       input.spec.virtual_lanes);
  return EngineOutput{std::move(tables), std::move(*lanes)};
}

}  // namespace closim::inline routing
