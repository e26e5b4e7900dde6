// An XDR switch such as the Q3400 holds four chips, each of one plane, and a dump lists every chip as a
// switch. A cable carries a lane of each plane, and the adapter spreads its packets over all four.

#include "topology/import/dump.hpp"

namespace closim::inline imports {
namespace {

// "MF0;leaf1:Q3400_RA", of the chip "MF0;leaf1:Q3400_RA/U2". Empty for any other node.
std::string_view chassis_name(const Dump::Node& node) {
  const std::string_view name = node.description;
  const std::size_t chip = name.rfind("/U");
  const bool is_chip =
      node.is_switch && name.find(":Q34") != std::string_view::npos && chip + 3 == name.size();
  return is_chip ? name.substr(0, chip) : std::string_view();
}

// Each chassis' chips, from U1 on. Chassis that share a name are told apart by the order of their GUIDs.
auto find_chassis(const Dump& dump) {
  std::vector<DumpNodeId> chips = dump.nodes.ids().list();
  std::erase_if(chips, [&](DumpNodeId id) { return chassis_name(dump.nodes[id]).empty(); });
  std::ranges::sort(chips, {},
                    [&](DumpNodeId id) { return std::tie(dump.nodes[id].description, dump.nodes[id].guid); });
  std::map<std::string_view, std::uint32_t> chips_named;
  std::map<std::pair<std::string, std::uint32_t>, std::vector<DumpNodeId>> chassis;
  for (const DumpNodeId id : chips) {
    std::uint32_t& earlier = chips_named[dump.nodes[id].description];
    chassis[{std::string(chassis_name(dump.nodes[id])), earlier}].push_back(id);
    ++earlier;
  }
  return chassis;
}

// `chassis_of` is invalid for a node that is no chip.
std::vector<Dump::Cable> merge_lanes(const Dump& dump, const IdVector<DumpNodeId, DumpNodeId>& chassis_of) {
  std::vector<Dump::Cable> cables;
  std::map<std::pair<DumpNodeId, std::uint16_t>, std::size_t> cable_at;
  for (Dump::Cable lane : dump.cables) {
    std::ranges::sort(lane.end, {},
                      [&](const Dump::Port& port) { return std::pair(chassis_of[port.node], port.number); });
    auto& [near, far] = lane.end;
    if (!chassis_of[near.node].valid()) {
      cables.push_back(lane);
      continue;
    }
    if (chassis_of[near.node] == chassis_of[far.node] && near.node != far.node) continue;
    near.node = chassis_of[near.node];
    if (chassis_of[far.node].valid()) far.node = chassis_of[far.node];
    const auto [entry, is_new] = cable_at.try_emplace({near.node, near.number}, cables.size());
    if (is_new) {
      cables.push_back(lane);
      continue;
    }
    Dump::Cable& cable = cables[entry->second];
    if (cable.speed && lane.speed) *cable.speed += *lane.speed;
    if (far.node == cable.end[1].node && far.number < cable.end[1].number) cable.end[1] = far;
  }
  return cables;
}

}  // namespace

std::uint32_t merge_chassis(Dump& dump) {
  IdVector<DumpNodeId, DumpNodeId> chassis_of(dump.nodes.size());
  std::uint32_t most_chips = 0;
  for (const auto& [name, chips] : find_chassis(dump)) {
    Dump::Node& whole = dump.nodes[chips.front()];
    whole.description = name.first;
    for (const DumpNodeId chip : chips) {
      chassis_of[chip] = chips.front();
      whole.ports = std::max(whole.ports, dump.nodes[chip].ports);
      // A node that is no switch and has no cable is left out of the fabric.
      dump.nodes[chip].is_switch = chip == chips.front();
    }
    most_chips = std::max(most_chips, size32(chips));
  }
  if (most_chips > 0) dump.cables = merge_lanes(dump, chassis_of);
  return most_chips;
}

}  // namespace closim::inline imports
