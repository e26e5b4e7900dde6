// The lists that go to a vendor and to those who pull the cables, as CSV.
#include "base/csv.hpp"
#include "topology/formats/exports.hpp"
#include "topology/plan/bill.hpp"
#include "topology/plan/cabling.hpp"

namespace closim::inline formats {
namespace {

// A spreadsheet would take some names for formulas, and a reader trims a cell's blanks.
bool fits_a_cell(std::string_view name) {
  return !name.empty() && trim(name) == name && name.find_first_of("=+-@'") != 0;
}

}  // namespace

// A row is one link after breakout. A bundle is the links between two racks.
void write_cables(const ExportInput& input, const TextSink& write) {
  const Fabric& fabric = input.topology.fabric;
  const FloorPlan& floor = input.topology.floor;
  const ExportNames name(fabric, fits_a_cell);
  const Cabling cabling(input.topology, input.spec.media);
  write(
      "label,tier,a_rack,a_device,a_port,b_rack,b_device,b_port,gbps,length_m,medium,bundle,assembly,"
      "a_kind,a_number,a_optics,b_kind,b_number,b_optics\n");
  const auto place = [&](LinkId link, const std::string& rack) {
    return fmt::format("{},{},{}", rack, csv_text(name(fabric.from(link))), cabling.cages().port_name(link));
  };
  const auto details = [&](LinkId link) {
    const std::optional<OpticsSpec> optics = cabling.optics_in(cabling.cages().of(link));
    return fmt::format("{},{},{}", device_kind(fabric, fabric.from(link)), logical_port(fabric, link),
                       optics ? csv_text(optics->name) : "");
  };
  std::uint64_t count = 0;
  for_each_network_cable(fabric, [&](CableId id, const Cable& cable) {
    const CableType& type = fabric.type(up_link(id));
    const RackId a = floor.rack_of(cable.end[0]);
    const RackId b = floor.rack_of(cable.end[1]);
    const std::string a_rack = floor.name(a);
    const std::string b_rack = floor.name(b);
    const AssemblyId assembly = cabling.assembly_of(cabling.cages().of(up_link(id)));
    ++count;
    write(fmt::format("C{:07},{},{},{},{},{},{},{}:{},A{:07},{},{}\n", count,
                      fabric.cable_tier_name(static_cast<std::size_t>(type.tier)), place(up_link(id), a_rack),
                      place(down_link(id), b_rack), type.speed.gbps(), input.topology.length_m(id),
                      cabling.assemblies()[assembly].medium->name, a < b ? a_rack : b_rack,
                      a < b ? b_rack : a_rack, assembly.value + 1, details(up_link(id)),
                      details(down_link(id))));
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

}  // namespace closim::inline formats
