#include "topology/routing/subnet.hpp"

#include <boost/endian/conversion.hpp>

#include "base/assert.hpp"

namespace closim::inline routing {
namespace {

// On little-endian machines OpenSM compares GUIDs by their last byte first.
std::uint64_t table_order(Guid guid) { return boost::endian::endian_reverse(guid); }

class LidSpace {
 public:
  // A block starts at a multiple of its size.
  bool claim(Lid first, std::uint32_t count) {
    if (!first.valid() || first.value % count != 0) return false;
    taken_.resize(std::max<std::size_t>(taken_.size(), first.value + count));
    const auto block = taken_.begin() + first.value;
    if (std::find(block, block + count, true) != block + count) return false;
    std::fill_n(block, count, true);
    highest_ = std::max(highest_, first.value + count - 1);
    return true;
  }
  Lid claim_lowest(std::uint32_t count) {
    std::uint32_t& next = count == 1 ? next_single_ : next_block_;
    while (!claim(Lid{next * count}, count)) ++next;
    return Lid{next * count};
  }
  [[nodiscard]] std::uint32_t highest() const { return highest_; }

 private:
  std::vector<bool> taken_;
  std::uint32_t highest_ = 0;
  std::uint32_t next_single_ = 1;
  std::uint32_t next_block_ = 1;
};

// The subnet manager's own port, the plane's first adapter, gets a LID first. The rest go in table order.
void assign_lids(const Fabric& fabric, Subnet& subnet) {
  struct Port {
    std::uint64_t order;
    Lid* lid;
    std::uint32_t count;
  };
  const Identities& known = fabric.identities();
  std::vector<Port> ports;
  std::pair<EndpointId, std::size_t> manager;
  for (Subnet::Switch& each : subnet.switches) {
    if (!known.nodes.empty()) each.lid = known.nodes[each.node].lid;
    ports.push_back({table_order(fabric.guid(each.node)), &each.lid, 1});
    for (Subnet::Adapter& adapter : each.adapters) {
      if (!known.ports.empty()) adapter.lid = known.ports[adapter.endpoint].lid;
      manager = std::min(manager, {adapter.endpoint, ports.size()});
      ports.push_back({table_order(fabric.guid(adapter.endpoint)), &adapter.lid, subnet.lids_per_port()});
    }
  }
  CLOSIM_ASSERT(!ports.empty());
  ports[manager.second].order = 0;
  std::ranges::stable_sort(ports, {}, &Port::order);
  LidSpace space;
  std::erase_if(ports, [&](const Port& port) { return space.claim(*port.lid, port.count); });
  for (const Port& port : ports) *port.lid = space.claim_lowest(port.count);
  subnet.lids = space.highest();
}

void remove_down_cables(const Fabric& fabric, const Health& health, Subnet& subnet) {
  for (Subnet::Switch& each : subnet.switches) {
    const auto is_down = [&](const auto& port) {
      return !health.up(fabric.links_from(each.node)[port.slot]);
    };
    std::erase_if(each.isls, is_down);
    std::erase_if(each.loopbacks, is_down);
    std::erase_if(each.adapters, is_down);
  }
}

}  // namespace

std::vector<SwitchId> Subnet::by_adapter_count() const {
  std::vector<SwitchId> order = switches_where([&](SwitchId id) { return !switches[id].adapters.empty(); });
  std::ranges::stable_sort(order, std::greater{}, [&](SwitchId id) { return switches[id].adapters.size(); });
  return order;
}

std::vector<Subnet> discover_subnets(const Fabric& fabric, const Health& health, std::uint32_t lmc) {
  std::vector<NodeId> order = fabric.switches().list();
  std::ranges::stable_sort(order, {}, [&](NodeId id) { return table_order(fabric.guid(id)); });
  std::vector<Subnet> subnets(fabric.planes());
  for (const NodeId id : order)
    subnets[fabric.nodes()[id].plane].switches.add({.node = id, .slots = size32(fabric.links_from(id))});
  const IdVector<NodeId, SwitchId> switch_of = number_switches(fabric, subnets);
  const IdVector<LinkId, Slot> slot_of = number_slots(fabric);
  for (Subnet& subnet : subnets) {
    subnet.lmc = lmc;
    for (Subnet::Switch& each : subnet.switches) {
      for (const LinkId link : fabric.links_from(each.node)) {
        const SwitchId peer = switch_of[fabric.to(link)];
        std::vector<Subnet::Isl>& isls = fabric.to(link) == each.node ? each.loopbacks : each.isls;
        if (peer.valid()) {
          isls.push_back({slot_of[link], slot_of[reverse(link)], peer});
        } else {
          each.adapters.push_back({slot_of[link], endpoint_of(link)});
        }
      }
    }
    assign_lids(fabric, subnet);
    if (!health.perfect()) remove_down_cables(fabric, health, subnet);
  }
  return subnets;
}

IdVector<NodeId, SwitchId> number_switches(const Fabric& fabric, std::span<const Subnet> subnets) {
  IdVector<NodeId, SwitchId> switch_of(fabric.nodes().size());
  for (const Subnet& subnet : subnets) {
    for (const SwitchId id : subnet.switches.ids()) switch_of[subnet.switches[id].node] = id;
  }
  return switch_of;
}

IdVector<LinkId, Slot> number_slots(const Fabric& fabric) {
  IdVector<LinkId, Slot> slot_of(fabric.links().size());
  for (const NodeId id : fabric.switches()) {
    const std::span<const LinkId> links = fabric.links_from(id);
    for (std::size_t slot = 0; slot < links.size(); ++slot) slot_of[links[slot]] = static_cast<Slot>(slot);
  }
  return slot_of;
}

ForwardingTables::ForwardingTables(const Subnet& subnet) : row_(subnet.lids + 1) {
  if (std::ranges::any_of(subnet.switches, [](const Subnet::Switch& each) { return each.slots > 255; })) {
    wide_.resize(row_ * subnet.switches.size());
  } else {
    narrow_.resize(row_ * subnet.switches.size());
  }
}

}  // namespace closim::inline routing
