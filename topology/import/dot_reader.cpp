// Reads DOT with Graphviz's own parser. Cumulus Linux writes a cable as "leaf0":"swp1" -- "spine0":"swp7",
// and a device's role in its attribute `function`.
#include <cgraph.h>

#include <mutex>

#include "base/format.hpp"
#include "base/line_scanner.hpp"
#include "base/text.hpp"
#include "topology/import/graph.hpp"

namespace closim::inline imports {
namespace {

using DotGraph = std::unique_ptr<Agraph_t, decltype(&agclose)>;

std::string_view attribute_of(void* object, std::string name) {
  const char* const value = agget(object, name.data());
  return value != nullptr ? value : "";
}

DotGraph parse_dot(std::string_view text, const std::string& source) {
  static std::string complaint;
  complaint.clear();
  agseterrf([](char* part) {
    complaint += part;
    return 0;
  });
  DotGraph graph(agmemread(std::string(text).c_str()), agclose);
  if (graph && complaint.find("syntax error") == std::string::npos) return graph;
  LineScanner in(complaint, {});
  in.next_line();
  const auto line = static_cast<int>(in.skip_past("line") ? in.take_number().value_or(1) : 1);
  throw InputError(
      {source, line, 1},
      R"(this is not valid DOT; write a cable like "leaf0":"swp1" -- "spine0":"swp7", and close every quote and brace)");
}

// In the file's order.
std::vector<Agedge_t*> edges_of(Agraph_t* graph) {
  std::vector<Agedge_t*> edges;
  for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
    for (Agedge_t* edge = agfstout(graph, node); edge != nullptr; edge = agnxtout(graph, edge))
      edges.push_back(edge);
  }
  std::ranges::sort(edges, {}, [](const Agedge_t* edge) { return std::uint64_t{edge->base.tag.seq}; });
  return edges;
}

// The parser keeps no places, but most files have an edge on each line with a dash.
std::vector<int> lines_of_edges(std::string_view text, std::size_t edges) {
  std::vector<int> lines;
  for (LineScanner in(text, {}); in.next_line();) {
    if (in.take("#") || in.take("//")) continue;
    while (in.skip_past("--") || in.skip_past("->")) lines.push_back(in.line_number());
  }
  if (lines.size() != edges) lines.assign(edges, 1);
  return lines;
}

bool is_for_management(Agnode_t* node) {
  const std::string_view function = attribute_of(node, "function");
  return function.starts_with("oob") || function == "fake" ||
         std::string_view(agnameof(node)).starts_with("oob-");
}

GraphFile::End add_end(Agnode_t* node, std::string_view port, const Location& where, GraphFile& graph) {
  const DeviceId id = graph.add_device(agnameof(node), where.line).first;
  graph.set_kind(id, attribute_of(node, "function") == "host" ? "host" : attribute_of(node, "kind"), where);
  return {id, std::string(port)};
}

}  // namespace

void read_dot(std::string_view text, GraphFile& graph) {
  // The library keeps its state in globals.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const DotGraph dot = parse_dot(text, graph.source);
  for (const auto& [name, field] : {std::pair("host", &graph.host), {"switch", &graph.hardware}}) {
    if (const std::string_view given = attribute_of(dot.get(), name); !given.empty()) *field = given;
  }
  const std::vector<Agedge_t*> edges = edges_of(dot.get());
  const std::vector<int> lines = lines_of_edges(text, edges.size());
  std::set<std::string> unread;
  std::size_t left_out = 0;
  for (std::size_t index = 0; index < edges.size(); ++index) {
    Agedge_t* const edge = edges[index];
    if (is_for_management(agtail(edge)) || is_for_management(aghead(edge))) {
      ++left_out;
      continue;
    }
    const Location where{graph.source, lines[index], 1};
    const auto port = [&](const std::string& own, const std::string& closims) {
      return attribute_of(edge, attribute_of(edge, own).empty() ? closims : own);
    };
    GraphFile::Cable cable{{add_end(agtail(edge), port("tailport", "source_port"), where, graph),
                            add_end(aghead(edge), port("headport", "target_port"), where, graph)},
                           where.line};
    for (Agsym_t* key = agnxtattr(dot.get(), AGEDGE, nullptr); key != nullptr;
         key = agnxtattr(dot.get(), AGEDGE, key)) {
      const std::string_view name = key->name;
      const bool is_known = GraphFile::set_attribute(cable, name, agxget(edge, key), where);
      if (!is_known && !name.ends_with("port") && !name.ends_with("_mac") &&
          !find_name(name, {"color", "style", "penwidth", "dir"}))
        unread.insert(quote(name));
    }
    graph.cables.push_back(std::move(cable));
  }
  graph.warn_of_unread("attributes", {unread.begin(), unread.end()});
  if (left_out > 0)
    graph.warnings.add("unused-cables", fmt::format("Left out: {} of the management network.",
                                                    format_count(left_out, "cable")));
}

}  // namespace closim::inline imports
