// The fabric as a graph: a node for each host and switch, and an edge for each cable.

#include "base/format.hpp"
#include "base/parse_units.hpp"
#include "topology/formats/exports.hpp"

namespace closim::inline formats {
namespace {

// GraphML's ids are XML's name tokens, which may hold the letters of any script.
bool is_name_token(std::string_view name) {
  std::string ascii(name);
  std::erase_if(ascii, [](unsigned char c) { return c >= 0x80; });
  return has_only(ascii, "-_.:") && printable(name) == name &&
         name.find("\xEF\xBF") == std::string_view::npos;
}

// Graphviz reads escapes in a quoted name.
bool is_dot_id(std::string_view name) { return name.find_first_of("\\&\"") == std::string_view::npos; }

// `key: name, `, or nothing if the name is not of the built-in catalog, and so means nothing to a reader.
std::string built_in(std::string_view key, std::string_view kind, const std::string& name) {
  return catalog().find(kind)->find(name) != nullptr ? fmt::format("{}: {}, ", key, name) : "";
}

// As a scenario would give it, so that the file alone makes the same fabric.
std::string host_yaml(const HostSpec& host) {
  return fmt::format(
      "{{{}{}{}gpus: {}, nics: {}, ports_per_nic: {}, nic_speed: {}G, per_rack: {}, nvlink_domain: {}, "
      "scale_up: {}}}",
      built_in("base", "hosts", host.name), built_in("gpu", "gpus", host.gpu.name),
      built_in("optics", "optics", host.optics.name), host.gpus, host.nics, host.ports_per_nic,
      host.nic_speed.gbps(), host.per_rack, host.per_domain > 1 ? "rack" : "host",
      host.mesh ? "mesh" : "switch");
}

std::string switch_yaml(const SwitchSpec& box) {
  const Value* const entry = catalog().find("switches")->find(box.name);
  const bool as_listed = entry != nullptr && entry->find("ports")->text == std::to_string(box.ports) &&
                         parse_rate(entry->find("port_speed")->text, {}) == box.port_speed;
  return fmt::format(
      "{{{}{}ports_per_cage: {}, protocol: {}, latency: {}s}}",
      as_listed ? built_in("base", "switches", box.name)
                : fmt::format("ports: {}, port_speed: {}G, ", box.ports, box.port_speed.gbps()),
      built_in("optics", "optics", box.optics.name), box.ports_per_cage,
      box.protocol == Protocol::infiniband ? "infiniband" : "ethernet", format_seconds_exactly(box.latency));
}

}  // namespace

// Streamed, since Boost's writer needs the whole graph as strings.
void write_graphml(const ExportInput& input, const TextSink& write) {
  const Fabric& fabric = input.topology.fabric;
  write(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml "
      "xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
  for (const auto& [key, owner, type] : {std::tuple("host", "graph", "string"),
                                         {"switch", "graph", "string"},
                                         {"kind", "node", "string"},
                                         {"tier", "node", "int"},
                                         {"rack", "node", "string"},
                                         {"gbps", "edge", "double"},
                                         {"length_m", "edge", "int"},
                                         {"ports", "edge", "string"}}) {
    write(
        fmt::format("<key id=\"{0}\" for=\"{1}\" attr.name=\"{0}\" attr.type=\"{2}\"/>\n", key, owner, type));
  }
  write("<graph id=\"fabric\" edgedefault=\"undirected\">\n");
  const Models::OfSite& first = input.topology.models.sites.front();
  write(fmt::format("<data key=\"host\">{}</data>\n<data key=\"switch\">{}</data>\n", host_yaml(first.host),
                    switch_yaml(first.switches.front())));
  if (first.has_short_domains())
    input.warnings.add("export-no-domains",
                       "GraphML does not hold which hosts share a rack's NVLink. Where you read it, set "
                       "fabric.nvlink_domains.");
  const ExportNames name_of(fabric, is_name_token);
  if (fabric.sites() > 1)
    input.warnings.add(
        "export-no-sites",
        "GraphML holds the links between the sites, but no sites, and only the first one's hardware.");
  for_each_device(input.topology, [&](const Device& device) {
    write(fmt::format(
        R"(<node id="{}"><data key="kind">{}</data><data key="tier">{}</data><data key="rack">{}</data></node>)"
        "\n",
        name_of(device.node), device.kind, device.tier, device.rack));
  });
  for_each_network_cable(fabric, [&](CableId id, const Cable& cable) {
    write(fmt::format(
        R"(<edge source="{0}" target="{1}"><data key="gbps">{2}</data><data key="length_m">{3}</data>)"
        R"(<data key="ports">{0}={4} {1}={5}</data></edge>)"
        "\n",
        name_of(cable.end[0]), name_of(cable.end[1]), fabric.type(up_link(id)).speed.gbps(),
        input.topology.length_m(id), logical_port(fabric, up_link(id)), logical_port(fabric, down_link(id))));
  });
  write("</graph>\n</graphml>\n");
}

// Edges run from the upper end, which makes dot draw the top tier on top.
void write_dot(const ExportInput& input, const TextSink& write) {
  const Fabric& fabric = input.topology.fabric;
  const ExportNames name_of(fabric, is_dot_id);
  const Models::OfSite& first = input.topology.models.sites.front();
  write(fmt::format("graph fabric {{\n  ranksep=1.5;\n  host=\"{}\";\n  switch=\"{}\";\n",
                    host_yaml(first.host), switch_yaml(first.switches.front())));
  for_each_device(input.topology, [&](const Device& device) {
    write(fmt::format("  \"{}\" [shape={}, tooltip=\"{}\", kind={}];\n", name_of(device.node),
                      device.tier > 0 ? "box" : "ellipse", device.rack, device.kind));
  });
  for_each_network_cable(fabric, [&](CableId id, const Cable& cable) {
    write(fmt::format("  \"{}\" -- \"{}\" [gbps={}, length_m={}, source_port={}, target_port={}];\n",
                      name_of(cable.end[1]), name_of(cable.end[0]), fabric.type(up_link(id)).speed.gbps(),
                      input.topology.length_m(id), logical_port(fabric, down_link(id)),
                      logical_port(fabric, up_link(id))));
  });
  write("}\n");
}

}  // namespace closim::inline formats
