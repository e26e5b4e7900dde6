// Writes a fabric as ibnetdiscover prints one, which ibsim also loads.
#include "base/format.hpp"
#include "topology/formats/exports.hpp"
#include "topology/import/link_speeds.hpp"

namespace closim::inline formats {
namespace {

constexpr std::uint16_t highest_port = 254;

void warn_of_speeds(const ExportInput& input) {
  const Fabric& fabric = input.topology.fabric;
  std::set<BitRate> speeds;
  for (const LinkId link : fabric.links()) {
    if (!fabric.is_nvlink(link)) speeds.insert(fabric.type(link).speed);
  }
  for (const BitRate speed : speeds) {
    if (parse_link_speed(link_speed_name(speed)) == speed) continue;
    input.warnings.add("export-link-speed", fmt::format("InfiniBand has no link of {}, so the file says {}.",
                                                        format_rate(speed.real()), link_speed_name(speed)));
  }
}

struct AssignedLids {
  IdVector<NodeId, Lid> of_switch;
  IdVector<EndpointId, Lid> of_port;
  std::uint32_t lmc = 0;
};

std::string node_record(const Fabric& fabric, const AssignedLids& lids, NodeId node) {
  const auto key = [&](NodeId id) {
    return fmt::format("\"{}-{:016x}\"", fabric.is_switch(id) ? 'S' : 'H', fabric.guid(id));
  };
  // These two are of the port that the link leaves by.
  const auto lid = [&](LinkId link) {
    const NodeId from = fabric.from(link);
    return fabric.is_switch(from) ? lids.of_switch[from].value : lids.of_port[endpoint_of(link)].value;
  };
  const auto port = [&](LinkId link) {
    if (fabric.is_switch(fabric.from(link))) return fmt::format("[{}]", fabric.port(link));
    return fmt::format("[{}]({:x}) ", fabric.port(link), fabric.guid(endpoint_of(link)));
  };
  const std::uint16_t ports = fabric.port_count(node);
  if (ports > highest_port)
    throw InputError({"--format"},
                     fmt::format("{} has {} ports, and InfiniBand allows {}; use smaller switches",
                                 fabric.name(node), ports, highest_port));
  const Guid guid = fabric.guid(node);
  std::string text = fmt::format("\nvendid=0x0\ndevid=0x0\nsysimgguid={:#x}\n", guid);
  text +=
      fabric.is_switch(node)
          ? fmt::format("switchguid={0:#x}({0:x})\nSwitch\t{1} {2}\t\t# \"{3}\" base port 0 lid {4} lmc 0\n",
                        guid, ports, key(node), fabric.description(node), lids.of_switch[node].value)
          : fmt::format("caguid={:#x}\nCa\t{} {}\t\t# \"{}\"\n", guid, ports, key(node),
                        fabric.description(node));
  for (const LinkId link : fabric.links_from(node)) {
    const std::string own_lid =
        fabric.is_switch(node) ? "" : fmt::format("lid {} lmc {} ", lid(link), lids.lmc);
    text += fmt::format("{}\t{}{}\t\t# {}\"{}\" lid {} {}\n", port(link), key(fabric.to(link)),
                        port(reverse(link)), own_lid, fabric.description(fabric.to(link)), lid(reverse(link)),
                        link_speed_name(fabric.type(link).speed));
  }
  return text;
}

}  // namespace

void write_ibnetdiscover(const ExportInput& input, const TextSink& write) {
  warn_of_speeds(input);
  const Fabric& fabric = input.topology.fabric;
  const std::vector<Subnet> subnets = discover_subnets(fabric, {}, input.routing.manager.lmc);
  CLOSIM_ASSERT(!subnets.empty());
  AssignedLids lids{IdVector<NodeId, Lid>(fabric.nodes().size()),
                    IdVector<EndpointId, Lid>(fabric.endpoints().size()), subnets[0].lmc};
  for (const Subnet& subnet : subnets) {
    for (const Subnet::Switch& each : subnet.switches) {
      lids.of_switch[each.node] = each.lid;
      for (const Subnet::Adapter& adapter : each.adapters) lids.of_port[adapter.endpoint] = adapter.lid;
    }
  }
  write("#\n# Topology file: written by closim\n#\n");
  for (const NodeKind kind : {NodeKind::network_switch, NodeKind::adapter}) {
    for (const NodeId node : fabric.nodes().ids()) {
      if (fabric.nodes()[node].kind == kind) write(node_record(fabric, lids, node));
    }
  }
}

}  // namespace closim::inline formats
