// The network at one moment, as an engine needs it.
#pragma once

#include "sim/network/transport.hpp"
#include "topology/builders/models.hpp"
#include "topology/routing/router.hpp"

namespace closim::inline network {

// On the flow engine, a NIC that sprays divides a message among its planes by what the two ends' ports can
// carry, which suits a fabric with capacity to spare. The GPUs that are marked here also count what faults
// have left of the links between those ports, which suits a full one.
using PathWeighers = std::shared_ptr<const IdVector<GpuId, std::uint8_t>>;

struct Network {
  const NetworkSpec& spec;
  const Models& models;
  Transport transport;
  std::uint64_t seed;
  std::shared_ptr<const Router> router;
  Health health = {};  // as it really is, which the router may not know yet
  std::uint32_t virtual_lanes = 1;
  PathWeighers weighs_paths = {};
  bool sites_adjoin = false;  // for the diagnosis: the links between sites have no delay and no limit
};

}  // namespace closim::inline network
