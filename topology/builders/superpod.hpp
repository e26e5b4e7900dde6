// NVIDIA's DGX SuperPOD, after its reference architectures at docs.nvidia.com/dgx-superpod: a Clos with a
// leaf for each rail in each scalable unit. Each pod gives one host's ports to UFM, the fabric manager.
#pragma once

#include "topology/builders/fabric_spec.hpp"

namespace closim::inline builders {

// Sets the size and the levels of `spec`, whose host is known.
void read_superpod(Section& fabric, FabricSpec& spec);

// From its size and its oversubscription.
void derive_superpod_levels(FabricSpec& spec);

}  // namespace closim::inline builders
