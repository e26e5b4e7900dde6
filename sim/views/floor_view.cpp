// The machine room from above.
#include "sim/views/fabric_view.hpp"

namespace closim::inline views {

std::vector<RackView> view_floor(const Cluster& cluster, const CableLoads& loads) {
  constexpr std::uint32_t most_racks_drawn = 6000;
  const Fabric& fabric = cluster.fabric();
  const FloorPlan& plan = cluster.topology().floor;
  const FloorSpec& floor = cluster.spec().fabric.floor;
  const std::uint32_t joined = plan.spots().size() <= most_racks_drawn
                                   ? 1
                                   : floor.racks_per_row * divide_up(plan.rows(), most_racks_drawn);
  std::vector<RackView> racks;
  for (const RackId id : plan.spots().ids()) {
    const FloorPlan::Spot& spot = plan.spots()[id];
    if (id.value % joined == 0)
      racks.push_back({{Scope::Level::rack, id.value}, spot.x_m, spot.x_m, spot.y_m});
    RackView& rack = racks.back();
    rack.scope.last = id.value;
    if (id.value % joined >= floor.racks_per_row) continue;
    rack.left_m = std::min(rack.left_m, spot.x_m);
    rack.right_m = std::max(rack.right_m, spot.x_m + floor.rack_width_m);
  }
  const auto rack_of = [&](NodeId node) -> RackView& { return racks[plan.rack_of(node).value / joined]; };
  for (const HostId id : fabric.hosts().ids()) {
    const Host& host = fabric.hosts()[id];
    RackView& rack = rack_of(fabric.adapter_of(host.endpoints.first));
    rack.hosts.push_back(id);
    for (const EndpointId port : host.endpoints) rack.load.add(loads.of(cable_of(port)));
  }
  for (const NodeId id : fabric.switches()) ++rack_of(id).switches;
  return racks;
}

}  // namespace closim::inline views
