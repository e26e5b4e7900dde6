// The machine room from above, and a rack from the front.
#include "base/format.hpp"
#include "tools/pages/fabric_map.hpp"
#include "tools/report/result_report.hpp"
#include "topology/formats/rack_front.hpp"

namespace closim::inline pages {

Json FabricMap::floor_of(const std::vector<RackView>& racks) const {
  Json drawn = Json::array();
  for (const RackView& rack : racks) {
    const std::string part =
        rack.hosts.empty() ? fmt::format("rack:{}", rack.scope.first) : "view:" + rack.scope.id();
    drawn.push_back({part, scopes_.name(rack.scope), significant(rack.left_m), significant(rack.right_m),
                     significant(rack.y_m), rack.hosts.size(), rack.switches, load_json(rack.load)});
  }
  return {{"kind", "floor"},
          {"row_pitch_m", result_.views->cluster.spec().fabric.floor.row_pitch_m},
          {"racks", drawn}};
}

Json FabricMap::floor_by_job() const {
  const Tenancy& tenancy = result_.tenants.value();
  if (tenancy.occupants.empty()) return {};
  const std::vector<RackView> racks = view_floor(result_.views->cluster, mean_loads_);
  Json json = floor_of(racks);
  Json& jobs = json["jobs"];
  jobs["when"] = "after " + format_duration(tenancy.occupants_at_s);
  IdVector<HostId, int> job_of(fabric_.hosts().size(), -1);
  for (const Tenancy::Occupant& occupant : tenancy.occupants) {
    for (const std::uint32_t host : occupant.hosts)
      job_of[HostId{host}] = static_cast<int>(jobs["names"].size());
    jobs["names"].push_back(fmt::format("{}, on {}, slowed {}", occupant.name,
                                        format_count(occupant.gpus, "GPU"),
                                        format_slowdown(occupant.slowdown)));
  }
  for (const RackView& rack : racks) {
    std::map<int, std::uint32_t> hosts_by_job;
    for (const HostId host : rack.hosts) ++hosts_by_job[job_of[host]];
    hosts_by_job.erase(-1);
    jobs["by_rack"].push_back(hosts_by_job);
  }
  return json;
}

Json FabricMap::elevation_blocks(RackId id) const {
  const Cluster& cluster = result_.views->cluster;
  const FabricSpec& spec = cluster.spec().fabric;
  std::call_once(found_elevations_, [&] { elevations_ = elevations(cluster.topology(), spec); });
  Json shelves = Json::array();
  for (const Shelf& shelf : front_of(elevations_[id], cluster.topology(), spec.floor)) {
    shelves.push_back({{"kind", shelf.kind},
                       {"first_unit", shelf.first_unit},
                       {"units", shelf.units},
                       {"text", shelf.text}});
    if (!shelf.device.valid()) continue;
    const bool is_host = fabric_.nodes()[shelf.device].host.valid();
    shelves.back()["part"] =
        is_host ? "view:" + view_of(shelf.device) : fmt::format("node:{}", shelf.device.value);
  }
  Json blocks = blocks_json(
      Report().line(fmt::format("From the front. It uses {}.", use_of(elevations_[id], spec.floor))));
  blocks.push_back({{"kind", "elevation"}, {"shelves", shelves}});
  return blocks;
}

Json FabricMap::rack_blocks(const Scope& scope) const {
  constexpr std::size_t most_listed = 8;
  if (scope.level < Scope::Level::rack) return Json::array();
  if (scope.level == Scope::Level::rack && scope.first == scope.last)
    return elevation_blocks(RackId{scope.first});
  const FloorPlan& floor = result_.views->cluster.topology().floor;
  std::set<RackId> racks;
  for (const HostId host : scopes_.hosts(scope))
    racks.insert(floor.rack_of(fabric_.adapter_of(fabric_.hosts()[host].endpoints.first)));
  if (racks.size() > most_listed) return Json::array();
  Table list("l");
  for (const RackId rack : racks)
    list.add({"Elevation of rack " + floor.name(rack)}, {fmt::format("rack:{}", rack.value)});
  return blocks_json(Report().list(list));
}

}  // namespace closim::inline pages
