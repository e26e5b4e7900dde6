// The network at one moment, as an engine needs it.
#pragma once

#include "sim/network/transport.hpp"
#include "topology/builders/models.hpp"
#include "topology/routing/router.hpp"

namespace closim::inline network {

// A NIC port that takes no packets, so that its switch holds them.
struct StuckPort {
  EndpointId port;
  Time until;
};

struct Network {
  const NetworkSpec& spec;
  const Models& models;
  Transport transport;
  std::uint64_t seed;
  std::shared_ptr<const Router> router;
  Health health = {};  // as it really is, which the router may not know yet
  std::uint32_t virtual_lanes = 1;
  std::vector<StuckPort> stuck = {};
  bool sites_adjoin = false;  // for the diagnosis: the links between sites have no delay and no limit
};

}  // namespace closim::inline network
