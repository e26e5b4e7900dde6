#include "topology/import/mirrored_cables.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <tuple>

#include "base/format.hpp"

namespace closim::inline imports {
namespace {

using RowPair = std::pair<std::size_t, std::size_t>;

// Pairs each row with an earlier one that mirrors it.
std::vector<RowPair> find_mirrors(const GraphFile& graph, const std::vector<std::size_t>& rows) {
  const auto key = [](const GraphFile::End& from, const GraphFile::End& to) {
    return std::tuple(from.device, std::string_view(from.port), from.number, to.device,
                      std::string_view(to.port), to.number);
  };
  std::multimap<decltype(key({}, {})), std::size_t> unmatched;
  std::vector<RowPair> pairs;
  for (const std::size_t row : rows) {
    const auto& [a, b] = graph.cables[row].end;
    if (const auto earlier = unmatched.extract(key(b, a))) {
      pairs.emplace_back(earlier.mapped(), row);
    } else {
      unmatched.emplace(key(a, b), row);
    }
  }
  return pairs;
}

}  // namespace

void merge_mirrored_cables(GraphFile& graph) {
  std::vector<std::size_t> with_ports;
  std::vector<std::size_t> between_switches;
  std::vector<std::size_t> to_hosts;
  for (std::size_t row = 0; row < graph.cables.size(); ++row) {
    const auto& ends = graph.cables[row].end;
    if (std::ranges::any_of(ends,
                            [](const GraphFile::End& end) { return !end.port.empty() || end.number; })) {
      with_ports.push_back(row);
    } else if (std::ranges::all_of(ends, [&](const GraphFile::End& end) {
                 return graph.devices[end.device].kind == GraphFile::Kind::network_switch;
               })) {
      between_switches.push_back(row);
    } else {
      to_hosts.push_back(row);
    }
  }
  std::vector<RowPair> pairs = find_mirrors(graph, with_ports);
  const std::size_t certain = pairs.size();
  for (const std::vector<std::size_t>& rows : {between_switches, to_hosts}) {
    const std::vector<RowPair> found = find_mirrors(graph, rows);
    if (2 * found.size() == rows.size()) pairs.insert(pairs.end(), found.begin(), found.end());
  }
  if (pairs.size() > certain)
    graph.warnings.add("mirrored-cables", fmt::format("The list gives {} once from each end, and each counts "
                                                      "once. If they are parallel cables, name their ports.",
                                                      format_count(pairs.size() - certain, "cable")));
  for (const auto& [first, second] : pairs) {
    GraphFile::Cable& kept = graph.cables[first];
    GraphFile::Cable& mirror = graph.cables[second];
    if (!kept.speed || (mirror.speed && mirror.speed < kept.speed)) kept.speed = mirror.speed;
    kept.length_m = std::max(kept.length_m, mirror.length_m);
    mirror.end[0].device = {};
  }
  std::erase_if(graph.cables, [](const GraphFile::Cable& cable) { return !cable.end[0].device.valid(); });
}

}  // namespace closim::inline imports
