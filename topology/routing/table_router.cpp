#include "topology/routing/table_router.hpp"

namespace closim::inline routing {

TableRouter::TableRouter(const Fabric& fabric, const Health& health, std::vector<Subnet> subnets,
                         std::vector<EngineOutput> outputs)
    : Router(fabric, health, {}),
      subnets_(std::move(subnets)),
      outputs_(std::move(outputs)),
      switch_of_(number_switches(fabric, subnets_)),
      lid_of_(fabric.endpoints().size()) {
  CLOSIM_ASSERT(subnets_.size() == fabric.planes() && outputs_.size() == fabric.planes());
  for (const Subnet& subnet : subnets_) {
    for (const Subnet::Switch& each : subnet.switches) {
      for (const Subnet::Adapter& adapter : each.adapters) lid_of_[adapter.endpoint] = adapter.lid;
    }
  }
}

std::span<const LinkId> TableRouter::next_links(NodeId at, Destination destination) const {
  if (!lid_of_[destination.endpoint].valid()) return {};
  const Slot slot = tables(fabric().nodes()[at].plane).get(switch_of_[at], lid_of(destination));
  return slot == no_slot ? std::span<const LinkId>() : fabric().links_from(at).subspan(slot, 1);
}

std::uint32_t TableRouter::lane(EndpointId source, Destination destination) const {
  const Lanes& lanes = outputs_[fabric().plane_of(source)].lanes;
  return lanes.count == 1 ? 0 : lanes.of[switch_of_[fabric().leaf_of(source)]][lid_of(destination).value];
}

}  // namespace closim::inline routing
