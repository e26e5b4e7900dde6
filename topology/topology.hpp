// A fabric, generated or imported.
#pragma once

#include <optional>

#include "topology/clos_shape.hpp"
#include "topology/fabric.hpp"

namespace closim {

struct Topology {
  std::optional<ClosShape> shape;  // none for an imported fabric
  Fabric fabric;
};

Topology build_topology(const FabricSpec& spec, Warnings& warnings);

}  // namespace closim
