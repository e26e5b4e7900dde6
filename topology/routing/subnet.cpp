#include "topology/routing/subnet.hpp"

#include <algorithm>
#include <tuple>

namespace closim {
namespace {

// OpenSM walks ports by GUID with the bytes reversed. A generated node's GUID holds its id reversed, with the
// port number in the last byte, so that walk goes by port number and then by node.
void assign_lids(const Fabric& fabric, Subnet& subnet) {
  std::vector<std::tuple<std::uint16_t, NodeId, Lid*>> ports;
  for (Subnet::Switch& each : subnet.switches) {
    ports.emplace_back(0, each.node, &each.lid);
    for (Subnet::Adapter& adapter : each.adapters) {
      const LinkId link = up_link(cable_of(adapter.endpoint));
      ports.emplace_back(fabric.port(link), fabric.from(link), &adapter.lid);
    }
  }
  std::ranges::sort(ports);
  subnet.lids = 1;
  subnet.switches.front().adapters.front().lid = Lid{1};
  for (const auto& [port, node, lid] : ports) {
    if (!lid->valid()) *lid = Lid{++subnet.lids};
  }
}

}  // namespace

std::vector<Subnet> discover_subnets(const Fabric& fabric) {
  std::vector<Subnet> subnets(fabric.planes());
  IdVector<NodeId, SwitchId> switch_of(fabric.nodes().size());
  IdVector<LinkId, Slot> slot_of(fabric.links().size());
  for (const NodeId id : fabric.nodes().ids()) {
    const Node& node = fabric.nodes()[id];
    if (node.kind != NodeKind::network_switch) continue;
    switch_of[id] = subnets[node.plane].switches.add({id, {}, {}, {}});
    Slot slot = 0;
    for (const LinkId link : fabric.links_from(id)) slot_of[link] = slot++;
  }
  for (Subnet& subnet : subnets) {
    for (Subnet::Switch& each : subnet.switches) {
      for (const LinkId link : fabric.links_from(each.node)) {
        if (const SwitchId peer = switch_of[fabric.to(link)]; peer.valid()) {
          each.trunks.push_back({slot_of[link], slot_of[reverse(link)], peer});
        } else {
          each.adapters.push_back({slot_of[link], EndpointId{cable_of(link).value}, {}});
        }
      }
    }
    assign_lids(fabric, subnet);
  }
  return subnets;
}

ForwardingTables::ForwardingTables(const Subnet& subnet) : row_(subnet.lids + 1) {
  const bool wide = std::ranges::any_of(
      subnet.switches, [](const Subnet::Switch& s) { return s.trunks.size() + s.adapters.size() > 255; });
  if (wide) {
    wide_.resize(row_ * subnet.switches.size());
  } else {
    narrow_.resize(row_ * subnet.switches.size());
  }
}

}  // namespace closim
