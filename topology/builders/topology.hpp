// A fabric, generated or imported, and its place on the floor.
#pragma once

#include <optional>

#include "topology/builders/campus_shape.hpp"
#include "topology/builders/floor_plan.hpp"
#include "topology/fabric/fabric.hpp"

namespace closim::inline builders {

// An imported fabric has neither of the two shapes.
struct Topology {
  std::optional<ClosShape> shape;  // of a fabric with no sites
  std::optional<CampusShape> campus;
  Fabric fabric;
  FloorPlan floor;
  Models models;
  IdVector<SiteId, Bytes> border_buffers;  // that each border switch needs if its long links must not drop

  // The Clos of each site, or the only one.
  [[nodiscard]] std::vector<ClosShape> clos_shapes() const;
  [[nodiscard]] std::uint32_t length_m(CableId cable) const {
    return floor.length_m(cable, fabric.cables()[cable]);
  }
};

Topology build_topology(const FabricSpec& spec, Warnings& warnings);

}  // namespace closim::inline builders
