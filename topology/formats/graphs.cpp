#include "topology/formats/graphs.hpp"

#include <fmt/core.h>
#include <tuple>

namespace closim {
namespace {

// Calls visit(name, kind, tier, rack), with tier 0 for hosts.
template <class Visit>
void for_each_device(const Topology& topology, const Visit& visit) {
  const Fabric& fabric = topology.fabric;
  for (const NodeId id : fabric.nodes().ids()) {
    const Node& node = fabric.nodes()[id];
    const bool is_switch = fabric.is_switch(id);
    if (!is_switch && (node.kind != NodeKind::adapter || (node.host.valid() && node.index > 0))) continue;
    visit(device_name(fabric, id),
          is_switch           ? "switch"
          : node.host.valid() ? "host"
                              : "adapter",
          is_switch ? node.tier + 1 : 0, topology.floor.name(topology.floor.rack_of(id)));
  }
}

}  // namespace

// Streamed, since Boost's writer needs the whole graph as strings.
void write_graphml(const ExportInput& input, const TextSink& write) {
  const Fabric& fabric = input.topology.fabric;
  write(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml "
      "xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
  for (const auto& [key, owner, type] : {std::tuple("kind", "node", "string"),
                                         {"tier", "node", "int"},
                                         {"rack", "node", "string"},
                                         {"gbps", "edge", "double"},
                                         {"length_m", "edge", "int"}}) {
    write(
        fmt::format("<key id=\"{0}\" for=\"{1}\" attr.name=\"{0}\" attr.type=\"{2}\"/>\n", key, owner, type));
  }
  write("<graph id=\"fabric\" edgedefault=\"undirected\">\n");
  for_each_device(input.topology, [&](const std::string& name, const char* kind, int tier,
                                      const std::string& rack) {
    write(fmt::format(
        R"(<node id="{}"><data key="kind">{}</data><data key="tier">{}</data><data key="rack">{}</data></node>)"
        "\n",
        name, kind, tier, rack));
  });
  for_each_network_cable(fabric, [&](CableId id, const Cable& cable) {
    write(fmt::format(
        R"(<edge source="{}" target="{}"><data key="gbps">{}</data><data key="length_m">{}</data></edge>)"
        "\n",
        device_name(fabric, cable.end[0]), device_name(fabric, cable.end[1]),
        fabric.type(up_link(id)).speed.gbps(), input.topology.floor.length_m(cable)));
  });
  write("</graph>\n</graphml>\n");
}

// Edges run from the upper end, which makes dot draw the top tier on top.
void write_dot(const ExportInput& input, const TextSink& write) {
  const Fabric& fabric = input.topology.fabric;
  write("graph fabric {\n  ranksep=1.5;\n");
  for_each_device(input.topology, [&](const std::string& name, const char* /*kind*/, int tier,
                                      const std::string& rack) {
    write(fmt::format("  \"{}\" [shape={}, tooltip=\"{}\"];\n", name, tier > 0 ? "box" : "ellipse", rack));
  });
  for_each_network_cable(fabric, [&](CableId /*id*/, const Cable& cable) {
    write(fmt::format("  \"{}\" -- \"{}\";\n", device_name(fabric, cable.end[1]),
                      device_name(fabric, cable.end[0])));
  });
  write("}\n");
}

}  // namespace closim
