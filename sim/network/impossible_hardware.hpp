// Finds what a scenario asks of switches, NICs and GPUs that they cannot do.
#pragma once

#include "sim/network/network_spec.hpp"
#include "topology/builders/models.hpp"

namespace closim::inline network {

// The code of each such warning, which keeps a scenario from being ranked.
inline const std::string impossible_hardware = "impossible-hardware";

// Only InfiniBand switches sum data.
inline bool has_sharp(const FabricSpec& fabric) { return fabric.hardware.protocol == Protocol::infiniband; }

void warn_of_impossible_hardware(const FabricSpec& fabric, const NetworkSpec& network, const Models& models,
                                 Warnings& warnings);

}  // namespace closim::inline network
