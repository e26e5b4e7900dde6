// Reads containerlab's topology file. Source: docs/manual/topo-def-file.md in
// github.com/srl-labs/containerlab.

#include "base/document.hpp"
#include "base/format.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"
#include "topology/import/graph.hpp"

namespace closim::inline imports {
namespace {

const Value& part_of(const Value& parent, std::string_view key) {
  static const Value none;
  const Value* const found = parent.find(key);
  return found != nullptr ? *found : none;
}

// A node takes what it leaves out from its group, then from its kind, and then from the defaults.
std::string setting_of(const Value& topology, const Value& node, std::string_view key) {
  const Value& group = part_of(part_of(topology, "groups"), part_of(node, "group").text);
  const Value& defaults = part_of(topology, "defaults");
  const Value& kind =
      key == "kind" ? defaults : part_of(part_of(topology, "kinds"), setting_of(topology, node, "kind"));
  for (const Value* const source : {&node, &group, &kind, &defaults}) {
    if (const std::string& text = part_of(*source, key).text; !text.empty()) return lowercase(text);
  }
  return {};
}

// A plain Linux container is a host, unless it runs a routing suite. Then its name decides.
bool is_host(const Value& topology, const Value& node) {
  const std::string image = setting_of(topology, node, "image");
  return setting_of(topology, node, "kind") == "linux" &&
         std::ranges::none_of(Names{"frr", "bird", "gobgp", "quagga", "sonic", "cumulus", "vyos"},
                              [&](std::string_view suite) { return image.find(suite) != std::string::npos; });
}

// From "leaf0:e1-1" or {node: leaf0, interface: e1-1}.
std::pair<std::string, std::string> node_and_port(const Value& endpoint) {
  if (!endpoint.is_scalar()) return {part_of(endpoint, "node").text, part_of(endpoint, "interface").text};
  const std::size_t colon = std::min(endpoint.text.find(':'), endpoint.text.size());
  return {endpoint.text.substr(0, colon), endpoint.text.substr(std::min(colon + 1, endpoint.text.size()))};
}

}  // namespace

void read_containerlab(std::string_view text, GraphFile& graph) {
  if (text.size() > largest_document)
    graph.fail(1, "a YAML file may have at most 8 MB; list the cables in a CSV file");
  const Value document = parse_yaml(std::string(text), graph.source);
  const Value& topology = part_of(document, "topology");
  std::map<std::string_view, const Value*> nodes;
  for (const Value& node : part_of(topology, "nodes").children) nodes[node.key] = &node;
  const auto leaves_lab = [](const Value& endpoint) {
    return find_name(node_and_port(endpoint).first, {"host", "mgmt-net", "macvlan"}).has_value();
  };
  const auto add_end = [&](const Value& endpoint) {
    const auto [name, port] = node_and_port(endpoint);
    if (!nodes.contains(name))
      throw InputError(
          endpoint.where,
          fmt::format("this link leads to the unknown node {}; add it under 'nodes'", quote(name)));
    const DeviceId id = graph.add_device(name, nodes[name]->key_where.line).first;
    if (is_host(topology, *nodes[name])) graph.set_kind(id, "host", endpoint.where);
    return GraphFile::End{id, port};
  };
  std::size_t left_out = 0;
  for (const Value& link : part_of(topology, "links").children) {
    const std::list<Value>& ends = part_of(link, "endpoints").children;
    if (link.find("endpoint") != nullptr || std::ranges::any_of(ends, leaves_lab)) {
      ++left_out;
      continue;
    }
    if (ends.size() != 2)
      throw InputError(link.where,
                       R"(a link needs two ends; write it like endpoints: ["leaf0:e1-1", "spine0:e1-1"])");
    graph.cables.push_back({{add_end(ends.front()), add_end(ends.back())}, link.where.line});
  }
  if (left_out > 0)
    graph.warnings.add("unused-cables", fmt::format("Left out: {} to the world outside the lab.",
                                                    format_count(left_out, "link")));
}

}  // namespace closim::inline imports
