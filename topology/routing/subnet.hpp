// One plane as its subnet manager sees it: switches in OpenSM's order, their ports, and everyone's LID.
#pragma once

#include <cstdint>
#include <vector>

#include "topology/fabric.hpp"

namespace closim {

using SwitchId = Id<struct SwitchTag>;  // within one subnet
using Lid = Id<struct LidTag>;

// A cabled port's place among its switch's links, in port order.
using Slot = std::uint16_t;
constexpr Slot no_slot = 0xFFFF;

struct Subnet {
  struct Trunk {  // a port that leads to another switch
    Slot slot;
    Slot far_slot;
    SwitchId peer;
  };
  struct Adapter {  // a port that leads to a NIC
    Slot slot;
    EndpointId endpoint;
    Lid lid;
  };
  struct Switch {
    NodeId node;
    Lid lid;
    std::vector<Trunk> trunks;
    std::vector<Adapter> adapters;
  };

  IdVector<SwitchId, Switch> switches;
  std::uint32_t lids = 0;  // the highest in use
};

// A subnet for each plane. The manager runs on a plane's first adapter, which takes LID 1.
std::vector<Subnet> discover_subnets(const Fabric& fabric);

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
  // Entries hold the slot plus one, so that 0 is empty. They take one byte unless a switch has over 255
  // ports.
  std::size_t row_;
  std::vector<std::uint8_t> narrow_;
  std::vector<Slot> wide_;
};

}  // namespace closim
