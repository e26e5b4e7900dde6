// Moves routes to further virtual lanes until no lane holds a credit loop.
#pragma once

#include <optional>

#include "topology/routing/engine.hpp"

namespace closim {

// Nothing if `most` lanes are too few.
std::optional<Lanes> assign_lanes(const Fabric& fabric, const Subnet& subnet, const ForwardingTables& tables,
                                  std::uint32_t most);

}  // namespace closim
