// The `minhop` engine, OpenSM's default (osm_ucast_mgr.c): every port on a shortest path is a candidate.
#include "topology/routing/engine.hpp"
#include "topology/routing/hop_counts.hpp"
#include "topology/routing/port_balancer.hpp"

namespace closim::inline routing {

EngineResult route_minhop(const EngineInput& input) {
  const Subnet& subnet = input.subnet;
  const HopCounts hops(subnet);
  const auto candidates = [&](SwitchId at, SwitchId target, std::vector<Slot>& slots) {
    const std::uint8_t own = hops.between(at, target);
    for (const Subnet::Trunk& trunk : subnet.switches[at].trunks) {
      if (hops.between(trunk.peer, target) < own) slots.push_back(trunk.slot);
    }
  };
  return EngineOutput{balance_ports(subnet, candidates, keep_entries(subnet, input.previous))};
}

}  // namespace closim::inline routing
