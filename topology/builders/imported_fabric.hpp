// Builds a fabric from an ibnetdiscover dump, or a graph, whose adapters have been grouped into hosts.
#pragma once

#include "topology/builders/fabric_spec.hpp"
#include "topology/fabric/fabric.hpp"

namespace closim::inline builders {

// Speeds come from the dump. Latencies, and the GPUs of each host, come from the spec.
FabricParts build_imported(const FabricSpec& spec);

}  // namespace closim::inline builders
