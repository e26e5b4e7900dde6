// A shape that the user states tier by tier, under `levels`.
#pragma once

#include "topology/builders/fabric_spec.hpp"

namespace closim::inline builders {

const Schema& level_schema();

// `fabric` has the keys `levels` and `tiers`. The spec's host and switch are known.
void read_levels(Section& fabric, FabricSpec& spec);

// Gives each level the speed and the switch that it does not state. Throws an InputError if a switch lacks
// the bandwidth for its links.
void derive_levels(FabricSpec& spec);

// The first level whose switch has that bandwidth, but too few lanes or too low a `max_links`.
std::optional<std::size_t> level_past_limits(const FabricSpec& spec);

}  // namespace closim::inline builders
