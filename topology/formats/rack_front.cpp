#include "topology/formats/rack_front.hpp"

#include "base/format.hpp"
#include "topology/formats/export_input.hpp"

namespace closim::inline formats {

std::vector<Shelf> front_of(const Elevation& rack, const Topology& topology, const FloorSpec& floor) {
  std::uint32_t next_unit = std::max(floor.rack_units, rack.units) - rack.panels;
  std::vector<Shelf> shelves = {
      {"panel", next_unit + 1, rack.panels,
       format_count(rack.panels, "patch panel") + (rack.panels > 1 ? ", P1 at the top" : "")}};
  for (std::size_t left = rack.devices.size(); left > 0; --left) {
    const NodeId id = rack.devices[left - 1];
    const Node& node = topology.fabric.nodes()[id];
    const FloorPlan::Slot& slot = topology.floor.slot_of(id);
    const std::string model = topology.fabric.is_switch(id) ? topology.models.switch_of(node).description()
                              : node.storage                ? ""
                                                            : topology.models.host_of(node).name;
    const std::uint32_t above = slot.first_unit + slot.units;
    shelves.push_back({"", above, next_unit + 1 - above});
    shelves.push_back({device_kind(topology.fabric, id), slot.first_unit, slot.units,
                       device_name(topology.fabric, id) + (model.empty() ? "" : ": " + model), slot.watts,
                       id});
    next_unit = slot.first_unit - 1;
  }
  shelves.push_back({"", 1, next_unit});
  std::erase_if(shelves, [](const Shelf& shelf) { return shelf.units == 0; });
  return shelves;
}

std::string use_of(const Elevation& rack, const FloorSpec& floor) {
  return fmt::format("{} of {} units, {} of {}", rack.units, floor.rack_units, format_power(rack.watts),
                     format_power(floor.rack_power_w));
}

}  // namespace closim::inline formats
