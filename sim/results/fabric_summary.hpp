// Counts a fabric's parts.
#pragma once

#include "sim/results/result.hpp"
#include "topology/clos_shape.hpp"

namespace closim {

FabricSummary summarize_fabric(const Fabric& fabric, const ClosShape& shape, const HostSpec& host);

}  // namespace closim
