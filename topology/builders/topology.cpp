#include "topology/builders/topology.hpp"

#include <utility>

#include "topology/builders/border_buffers.hpp"
#include "topology/builders/clos_builder.hpp"
#include "topology/builders/imported_fabric.hpp"
#include "topology/import/anomalies.hpp"

namespace closim::inline builders {
namespace {

std::vector<ClosShape> list_shapes(const std::optional<ClosShape>& shape,
                                   const std::optional<CampusShape>& campus) {
  if (shape) return {*shape};
  std::vector<ClosShape> shapes;
  if (campus) std::ranges::transform(campus->sites, std::back_inserter(shapes), &SiteShape::clos);
  return shapes;
}

Models list_models(const FabricSpec& spec, std::uint32_t tiers, const std::vector<ClosShape>& shapes,
                   const std::optional<CampusShape>& campus) {
  Models models;
  for (const SiteHosts& hosts : spec.hosts_by_site())
    models.sites.add({hosts, std::vector(tiers, spec.hardware)});
  for (SiteId id{0}; id.value < shapes.size(); ++id) {
    std::vector<SwitchSpec>& switches = models.sites[id].switches;
    std::ranges::transform(shapes[id.value].tiers, switches.begin(),
                           [](const ClosTier& tier) { return tier.level.hardware; });
    if (campus) switches.back() = campus->sites[id].border;
  }
  return models;
}

}  // namespace

std::vector<ClosShape> Topology::clos_shapes() const { return list_shapes(shape, campus); }

Topology build_topology(const FabricSpec& spec, Warnings& warnings) {
  std::optional<ClosShape> shape;
  std::optional<CampusShape> campus;
  FabricParts parts = spec.inventory       ? build_imported(spec)
                      : spec.sites.empty() ? build_clos(spec, shape.emplace(shape_clos(spec, warnings)))
                                           : build_campus(spec, campus.emplace(shape_campus(spec, warnings)));
  Models models = list_models(spec, parts.tiers, list_shapes(shape, campus), campus);
  FloorPlan floor(parts, spec, models);
  floor.set_delays(parts, spec, models);
  const IdVector<SiteId, Bytes> border_buffers = border_buffers_needed(parts);
  if (campus && spec.lossless) limit_long_links(models, border_buffers, parts);
  Topology topology{shape,         campus, Fabric(std::move(parts)), std::move(floor), std::move(models),
                    border_buffers};
  if (spec.inventory) report_anomalies(*spec.inventory, topology.fabric, warnings);
  return topology;
}

}  // namespace closim::inline builders
