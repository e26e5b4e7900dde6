// The `sssp` engine (Hoefler, Schneider and Lumsdaine, 2009), after OpenSM's osm_ucast_dfsssp.c. Each LID in
// turn gets the shortest paths that carry the fewest routes so far.

#include <boost/range/adaptor/reversed.hpp>

#include "base/hash.hpp"
#include "topology/routing/distances.hpp"
#include "topology/routing/engine.hpp"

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
    const SwitchRanks hops = rank_from(subnet_, {&target, 1});
    order_.clear();
    for (const SwitchId id : hops.ids()) {
      if (id == target || hops[id] == unranked) continue;
      order_.push_back(id);
      std::vector<Subnet::Isl>& closer = visits_[id].closer;
      closer.clear();
      std::ranges::copy_if(subnet_.switches[id].isls, std::back_inserter(closer),
                           [&](const Subnet::Isl& isl) { return hops[isl.peer] < hops[id]; });
      CLOSIM_ASSERT(!closer.empty());
      std::ranges::stable_sort(closer, {},
                               [&](const Subnet::Isl& isl) { return hash(tie_order_, isl.peer.value); });
    }
    std::ranges::stable_sort(order_, {}, [&](SwitchId id) { return hops[id]; });
  }

  void route(Lid lid, Slot last_hop) {
    tables_.set(target_, lid, last_hop);
    visits_[target_].distance = 0;
    for (const SwitchId at : order_) choose(at, lid);
    for (const SwitchId at : boost::adaptors::reverse(order_)) {
      const Visit& visit = visits_[at];
      weights_[at][visit.chosen->slot] += visit.senders;
      visits_[visit.chosen->peer].senders += visit.senders;
    }
  }

  ForwardingTables take_tables() { return std::move(tables_); }

 private:
  struct Visit {
    std::vector<Subnet::Isl> closer;
    const Subnet::Isl* chosen = nullptr;
    std::uint64_t distance = 0;
    std::uint64_t senders = 0;  // LIDs whose routes pass this switch
  };

  // On a tie, the neighbor with the lighter path to the target wins, as it would in Dijkstra's algorithm.
  void choose(SwitchId at, Lid lid) {
    Visit& visit = visits_[at];
    visit.chosen = &*std::ranges::min_element(visit.closer, {}, [&](const Subnet::Isl& isl) {
      return std::pair(visits_[isl.peer].distance + weights_[at][isl.slot], visits_[isl.peer].distance);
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

}  // namespace

EngineResult route_sssp(const EngineInput& input) {
  const auto route = [&](std::uint32_t order) { return route_with_ties(input.subnet, order, input.cancel); };
  return EngineOutput{best_of_tie_orders(input.subnet, route)};
}

}  // namespace closim::inline routing
