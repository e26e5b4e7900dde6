#include "topology/topology.hpp"

#include "topology/clos_builder.hpp"
#include "topology/import/imported_fabric.hpp"
#include "topology/import/oddities.hpp"

namespace closim {

Topology build_topology(const FabricSpec& spec, Warnings& warnings) {
  if (!spec.survey) {
    const ClosShape shape = shape_clos(spec, warnings);
    return {shape, build_clos(spec, shape)};
  }
  Fabric fabric = build_imported(spec);
  report_oddities(*spec.survey, fabric, warnings);
  return {std::nullopt, std::move(fabric)};
}

}  // namespace closim
