// One plane as OpenSM sees it: its switches in OpenSM's order, their ports, and the LIDs (local identifiers,
// InfiniBand's addresses) that osm_lid_mgr.c would assign. With an LMC of n, an adapter port has 2^n LIDs.
#pragma once

#include "topology/fabric/health.hpp"

namespace closim::inline routing {

using SwitchId = Id<struct SwitchTag>;  // within one subnet

// An index into a switch's cabled ports. If only ports 3 and 7 have cables, they are slots 0 and 1.
using Slot = std::uint16_t;
constexpr Slot no_slot = 0xFFFF;

struct Subnet {
  struct Isl {  // an inter-switch link, as a port that leads to another switch
    Slot slot;
    Slot far_slot;
    SwitchId peer;
  };
  struct Adapter {  // a port that leads to a NIC
    Slot slot;
    EndpointId endpoint;
    Lid lid = {};
  };
  struct Switch {
    NodeId node;
    Lid lid = {};
    std::vector<Isl> isls = {};
    std::vector<Adapter> adapters = {};
    std::uint32_t slots = 0;
    std::vector<Isl> loopbacks = {};  // cables to itself, which no route uses
  };

  IdVector<SwitchId, Switch> switches;
  std::uint32_t lids = 0;  // the highest in use
  std::uint32_t lmc = 0;

  [[nodiscard]] std::uint32_t lids_per_port() const { return 1U << lmc; }
  // In OpenSM's order.
  template <class Test>
  [[nodiscard]] std::vector<SwitchId> switches_where(const Test& test) const {
    std::vector<SwitchId> found = switches.ids().list();
    std::erase_if(found, [&](SwitchId id) { return !test(id); });
    return found;
  }
  // The switches that have adapters, those with the most first. OpenSM routes them in this order.
  [[nodiscard]] std::vector<SwitchId> by_adapter_count() const;
};

// A subnet for each plane, without the cables that are down. Ports keep the LIDs that they have.
std::vector<Subnet> discover_subnets(const Fabric& fabric, const Health& health = {}, std::uint32_t lmc = 0);

// Which of its subnet's switches each node is. Invalid for any other node.
IdVector<NodeId, SwitchId> number_switches(const Fabric& fabric, std::span<const Subnet> subnets);
// The slot of each link that leaves a switch.
IdVector<LinkId, Slot> number_slots(const Fabric& fabric);

// The slot that each switch forwards each LID to.
class ForwardingTables {
 public:
  explicit ForwardingTables(const Subnet& subnet);

  [[nodiscard]] Slot get(SwitchId at, Lid lid) const {
    const std::size_t entry = at.value * row_ + lid.value;
    return static_cast<Slot>((wide_.empty() ? narrow_[entry] : wide_[entry]) - 1);
  }
  // Threads may set different entries at once.
  void set(SwitchId at, Lid lid, Slot slot) {
    const std::size_t entry = at.value * row_ + lid.value;
    if (wide_.empty()) {
      narrow_[entry] = static_cast<std::uint8_t>(slot + 1);
    } else {
      wide_[entry] = static_cast<Slot>(slot + 1);
    }
  }

 private:
  // An entry is the slot plus one, so 0 is empty. It takes one byte unless a switch has over 255 ports.
  std::size_t row_;
  std::vector<std::uint8_t> narrow_;
  std::vector<Slot> wide_;
};

}  // namespace closim::inline routing
