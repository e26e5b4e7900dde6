// The network at one moment, as an engine needs it.
#pragma once

#include <cstdint>
#include <memory>

#include "sim/network/transport.hpp"
#include "topology/routing/router.hpp"

namespace closim {

// How the flow engine has a NIC that sprays divide a message among its planes.
enum class PlaneSplit : std::uint8_t {
  by_ports,  // by what the two hosts' ports can carry, which suits a fabric with capacity to spare
  by_paths,  // by what faults have left of the links between them too, which suits a full one
};

struct Network {
  const NetworkSpec& spec;
  Transport transport;
  std::uint64_t seed;
  std::shared_ptr<const Router> router;
  Health health = {};  // as it really is, which the router may not know yet
  std::uint32_t virtual_lanes = 1;
  PlaneSplit plane_split = PlaneSplit::by_ports;
  bool sites_adjoin = false;  // for the diagnosis: the links between sites have no delay and no limit
};

}  // namespace closim
