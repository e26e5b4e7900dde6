// Wires the shape of a Clos, or of several sites, into a fabric.
#pragma once

#include "topology/builders/campus_shape.hpp"
#include "topology/fabric/fabric.hpp"

namespace closim::inline builders {

// A switch's downlinks take its lowest ports, in the order of what they lead to; its uplinks follow.
// The delays are only the switches'.
FabricParts build_clos(const FabricSpec& spec, const ClosShape& shape);
FabricParts build_campus(const FabricSpec& spec, const CampusShape& shape);

}  // namespace closim::inline builders
