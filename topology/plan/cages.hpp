// Which cage each end of each link sits in, and the names that ports get from that.
#pragma once

#include "topology/builders/topology.hpp"

namespace closim::inline plan {

using CageId = Id<struct CageTag>;

struct Cage {
  NodeId node;
  std::uint16_t number = 0;    // on its device, from 1
  std::uint16_t breakout = 1;  // the most links that one of its ports is split into
  BitRate speed = {};          // of the module that it takes, even if some of its links are not cabled
};

// A switch's links fill its ports in order, a link of another speed starts a new port, and one to another
// site a new cage. A NIC's ports are divided evenly among its cages.
class Cages {
 public:
  explicit Cages(const Topology& topology);

  // Only those that hold a cable.
  [[nodiscard]] const IdVector<CageId, Cage>& all() const { return cages_; }
  // That a link of the compute fabric leaves by.
  [[nodiscard]] CageId of(LinkId link) const { return positions_[link].cage; }

  // On a switch: swp5, or swp5s2 for the third link in cage 5, as Cumulus Linux names them, unless a graph
  // names it.
  [[nodiscard]] std::string interface_name(LinkId link) const;
  // That on Ethernet. On InfiniBand it is 5 or 5/3, and on a host nic0/1.
  [[nodiscard]] std::string port_name(LinkId link) const;

 private:
  struct CagePosition {
    CageId cage;
    std::uint16_t index = 0;  // among the cage's links, cabled or not
    bool shared = false;      // the cage is split
  };

  void cage_switch_ports(NodeId node);
  void cage_adapter_ports(NodeId node);
  Cage& put_in_cage(LinkId link, std::uint32_t cage, std::uint32_t index, bool shared);

  const Topology& topology_;
  const Fabric& fabric_;
  IdVector<CageId, Cage> cages_;
  IdVector<LinkId, CagePosition> positions_;
};

}  // namespace closim::inline plan
