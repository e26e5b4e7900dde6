#include "topology/formats/parts_lists.hpp"

#include <fmt/core.h>

#include "base/csv.hpp"
#include "topology/plan/bill.hpp"

namespace closim {

// A bundle is the cables of one medium between two racks.
void write_cables(const ExportInput& input, const TextSink& write) {
  const Fabric& fabric = input.topology.fabric;
  const FloorPlan& floor = input.topology.floor;
  write("label,tier,a_rack,a_device,a_port,b_rack,b_device,b_port,gbps,length_m,medium,bundle\n");
  const auto port = [&](const Cable& cable, std::size_t end) {
    const Node& node = fabric.nodes()[cable.end.at(end)];
    return node.host.valid() ? fmt::format("nic{}/{}", node.index, cable.port.at(end))
                             : std::to_string(cable.port.at(end));
  };
  std::uint64_t count = 0;
  for_each_network_cable(fabric, [&](CableId id, const Cable& cable) {
    const CableType& type = fabric.type(up_link(id));
    const RackId a = floor.rack_of(cable.end[0]);
    const RackId b = floor.rack_of(cable.end[1]);
    const std::string a_rack = floor.name(a);
    const std::string b_rack = floor.name(b);
    const std::uint32_t length = floor.length_m(cable);
    write(fmt::format("C{:07},{},{},{},{},{},{},{},{},{},{},{}:{}\n", ++count,
                      fabric.cable_tier_name(static_cast<std::size_t>(type.tier)), a_rack,
                      device_name(fabric, cable.end[0]), port(cable, 0), b_rack,
                      device_name(fabric, cable.end[1]), port(cable, 1), type.speed.gbps(), length,
                      floor.medium(length).name, a < b ? a_rack : b_rack, a < b ? b_rack : a_rack));
  });
}

void write_bom(const ExportInput& input, const TextSink& write) {
  write("network,kind,item,count,length_m,indicative_unit_usd,indicative_usd,power_w\n");
  for (const BillLine& line : make_bill(input.topology, input.spec, input.warnings).lines) {
    write(fmt::format("{},{},{},{},{:.0f},{:.2f},{:.2f},{:.1f}\n", line.network, line.kind,
                      csv_text(line.item), line.count, line.length_m,
                      line.count > 0 ? line.usd / static_cast<double>(line.count) : 0, line.usd, line.watts));
  }
}

}  // namespace closim
