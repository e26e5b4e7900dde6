// dfsssp's deadlock removal, after dfsssp_remove_deadlocks in OpenSM's osm_ucast_dfsssp.c: moves routes to
// the next virtual lane until no lane has a credit loop.
#pragma once

#include <optional>

#include "topology/routing/engine.hpp"

namespace closim::inline routing {

// Returns nothing if that takes more than `most` lanes.
std::optional<Lanes> assign_lanes(const Fabric& fabric, const Subnet& subnet, const ForwardingTables& tables,
                                  std::uint32_t most, const CancelFlag& cancel);

}  // namespace closim::inline routing
