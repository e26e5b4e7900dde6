#include "topology/routing/table_router.hpp"

namespace closim {

TableRouter::TableRouter(const Fabric& fabric, const std::vector<Subnet>& subnets,
                         std::vector<ForwardingTables> tables)
    : Router(fabric, false),
      tables_(std::move(tables)),
      switch_of_(fabric.nodes().size()),
      lid_of_(fabric.endpoints().size()) {
  for (const Subnet& subnet : subnets) {
    for (const SwitchId id : subnet.switches.ids()) {
      switch_of_[subnet.switches[id].node] = id;
      for (const Subnet::Adapter& adapter : subnet.switches[id].adapters)
        lid_of_[adapter.endpoint] = adapter.lid;
    }
  }
}

std::span<const LinkId> TableRouter::next_links(NodeId at, EndpointId destination) const {
  const std::uint16_t plane = fabric().nodes()[at].plane;
  if (plane != fabric().nodes()[fabric().leaf_of(destination)].plane) return {};
  const Slot slot = tables_[plane].get(switch_of_[at], lid_of_[destination]);
  return slot == no_slot ? std::span<const LinkId>() : fabric().links_from(at).subspan(slot, 1);
}

}  // namespace closim
