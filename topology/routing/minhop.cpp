// The `minhop` engine, OpenSM's default (osm_ucast_mgr.c): every port on a shortest path is a candidate.
#include "topology/routing/distances.hpp"
#include "topology/routing/engine.hpp"

namespace closim::inline routing {

EngineResult route_minhop(const EngineInput& input) {
  const Subnet& subnet = input.subnet;
  const HopCounts hops(subnet);
  const auto candidates = [&](SwitchId at, SwitchId target, std::vector<Slot>& slots) {
    const std::uint8_t own = hops.between(at, target);
    for (const Subnet::Isl& isl : subnet.switches[at].isls) {
      if (hops.between(isl.peer, target) < own) slots.push_back(isl.slot);
    }
  };
  return route_over(input, candidates);
}

}  // namespace closim::inline routing
