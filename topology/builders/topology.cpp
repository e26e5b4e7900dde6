#include "topology/builders/topology.hpp"

namespace closim::inline builders {
namespace {

Models list_models(const FabricSpec& spec, std::uint32_t tiers, const std::optional<ClosShape>& shape,
                   const std::optional<CampusShape>& campus) {
  Models models;
  const auto hardware = [](const ClosTier& tier) { return tier.level.hardware; };
  for (const SiteHosts& hosts : spec.hosts_by_site()) {
    const SiteId id = models.sites.add({hosts, std::vector(tiers, spec.hardware)});
    std::vector<SwitchSpec>& switches = models.sites[id].switches;
    if (shape) std::ranges::transform(shape->tiers, switches.begin(), hardware);
    if (!campus) continue;
    std::ranges::transform(campus->sites[id].clos.tiers, switches.begin(), hardware);
    switches.back() = campus->sites[id].border;
  }
  return models;
}

bool joins_sites(const FabricParts& parts, const Cable& cable) {
  return parts.nodes[cable.end[0]].site != parts.nodes[cable.end[1]].site;
}

// What each border switch needs for all of its long links to run at full speed with no loss. A pause or a
// credit takes a one-way trip to arrive, and what is on the fiber by then takes another, so a link needs a
// round trip of its bytes in buffer. A site's border switches are alike, so its first stands for all.
IdVector<SiteId, Bytes> border_buffers_needed(const FabricParts& parts) {
  IdVector<SiteId, Bytes> needed(parts.sites);
  if (parts.sites == 1) return needed;
  for (const Cable& cable : parts.cables) {
    if (!joins_sites(parts, cable)) continue;
    const CableType& type = parts.cable_types[cable.type];
    for (const NodeId end : cable.end) {
      const Node& border = parts.nodes[end];
      if (border.plane == 0 && border.index == 0)
        needed[border.site] += Bytes{std::llround(type.speed.bytes_per_second() * 2 * type.flight.seconds())};
    }
  }
  return needed;
}

// A switch with less divides it among its long links, and each carries its part in a round trip.
// The cables between two sites have a type of their own.
void limit_long_links(const Models& models, const IdVector<SiteId, Bytes>& needed, FabricParts& parts) {
  for (const Cable& cable : parts.cables) {
    if (!joins_sites(parts, cable)) continue;
    double& usable = parts.cable_types[cable.type].usable;
    for (const NodeId end : cable.end) {
      const Node& border = parts.nodes[end];
      const Bytes buffer = std::max(models.switch_of(border).buffer, Bytes{1});
      if (needed[border.site] > buffer) usable = std::min(usable, buffer / needed[border.site]);
    }
  }
}

}  // namespace

Topology build_topology(const FabricSpec& spec, Warnings& warnings) {
  std::optional<ClosShape> shape;
  std::optional<CampusShape> campus;
  FabricParts parts;
  if (spec.inventory) {
    parts = build_imported(spec);
  } else if (spec.sites.empty()) {
    shape = shape_clos(spec, warnings);
    parts = build_clos(spec, *shape);
  } else {
    campus = shape_campus(spec, warnings);
    parts = build_campus(spec, *campus);
  }
  Models models = list_models(spec, parts.tiers, shape, campus);
  CLOSIM_ASSERT(models.sites.size() == parts.sites);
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
