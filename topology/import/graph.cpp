#include "topology/import/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/line_scanner.hpp"
#include "base/parse_units.hpp"
#include "base/text.hpp"
#include "topology/import/graph_readers.hpp"
#include "topology/import/mirrored_cables.hpp"

namespace closim::inline imports {
namespace {

constexpr double longest_cable_m = 4e7;

// Where the file marks no host, names tell. All else is a switch.
void settle_kinds(GraphFile& graph) {
  using Kind = GraphFile::Kind;
  const Names host_names = {"host", "gpu", "node", "server"};
  const auto has_hosts = [&] {
    return std::ranges::count(graph.devices, Kind::host, &GraphFile::Device::kind) > 0;
  };
  const bool by_name = !has_hosts();
  for (GraphFile::Device& device : graph.devices) {
    if (device.kind != Kind::unstated) continue;
    const auto starts_name = [&](std::string_view start) {
      return lowercase(device.name).starts_with(start);
    };
    device.kind = by_name && std::ranges::any_of(host_names, starts_name) ? Kind::host : Kind::network_switch;
  }
  if (has_hosts()) return;
  graph.fail(1,
             fmt::format("nothing tells which nodes are hosts; start their names with {}, or give them the "
                         "kind host (in a CSV file, under a_kind and b_kind)",
                         prose_list(host_names)));
}

// The first line that only one format has decides.
auto* reader_for(std::string_view text) {
  for (LineScanner in(text, {}); in.next_line();) {
    const std::string_view line = in.rest();
    if (line.starts_with('<') && trim(text).starts_with('<')) return read_graphml;
    if (line.starts_with("topology:")) return read_containerlab;
    if (find_name(line.substr(0, line.find_first_of(" \t{")), {"graph", "digraph", "strict"}) &&
        text.find('{') != std::string_view::npos)
      return read_dot;
  }
  return read_cable_list;
}

}  // namespace

std::pair<DeviceId, bool> GraphFile::add_device(std::string_view name, int line) {
  const auto [entry, is_new] = device_named.try_emplace(std::string(name), size32(devices));
  if (is_new) devices.add({valid_utf8(name), line});
  return {entry->second, is_new};
}

void GraphFile::set_kind(DeviceId device, std::string_view text, const Location& where) {
  if (text.empty()) return;
  const Names kinds = {"host", "switch", "adapter", "storage"};
  const auto index = find_name(text, kinds);
  if (!index) throw InputError(where, fmt::format("unknown kind {}; {}", quote(text), suggest(text, kinds)));
  Kind& kind = devices[device].kind;
  if (kind != Kind::unstated && kind != static_cast<Kind>(*index))
    throw InputError(where, fmt::format("{} is already of the kind {}; give it one kind",
                                        quote(devices[device].name), kinds[static_cast<std::size_t>(kind)]));
  kind = static_cast<Kind>(*index);
}

void GraphFile::set_speed(Cable& cable, std::string_view text, std::string_view unit, const Location& where) {
  if (text.empty()) return;
  const bool has_unit = std::isalpha(static_cast<unsigned char>(text.back())) != 0;
  if (!has_unit && unit.empty())
    throw InputError(
        where, fmt::format("the speed {} has no unit; write it like 400G, or name its field gbps or mbps",
                           quote(text)));
  cable.speed = parse_rate(fmt::format("{}{}", text, has_unit ? "" : unit), where);
}

void GraphFile::set_length(Cable& cable, std::string_view text, std::string_view unit,
                           const Location& where) {
  if (text.empty()) return;
  static const std::vector<std::pair<double, Names>> units = {
      {1, {"m", "meter", "meters"}}, {0.01, {"cm", "centimeters"}}, {1000, {"km", "kilometers"}},
      {0.3048, {"ft", "feet"}},      {0.0254, {"in", "inches"}},    {1609.344, {"mi", "miles"}}};
  const std::size_t number_end = text.find_last_of("0123456789") + 1;
  if (number_end > 0 && number_end < text.size()) unit = trim(text.substr(number_end));
  const double number = parse_number(number_end > 0 ? text.substr(0, number_end) : text, where);
  const auto known =
      std::ranges::find_if(units, [&](const auto& each) { return find_name(unit, each.second).has_value(); });
  if (known == units.end())
    throw InputError(
        where, fmt::format("the length {} has no known unit; write it like 3m, or name its field length_m",
                           quote(text)));
  const double length = number * known->first;
  if (!(length > 0 && length <= longest_cable_m))
    throw InputError(where, fmt::format("'length_m' cannot be {}; give meters above 0, up to {}", length,
                                        longest_cable_m));
  cable.length_m = static_cast<std::uint32_t>(std::ceil(length));
}

// LinkSpeedRaw is the Internet Topology Zoo's.
bool GraphFile::set_attribute(Cable& cable, std::string_view name, std::string_view text,
                              const Location& where) {
  constexpr std::array<std::string_view, 5> units = {"G", "M", "bps", "", ""};
  if (const auto speed = find_name(name, {"gbps", "mbps", "LinkSpeedRaw", "speed", "bandwidth"})) {
    set_speed(cable, text, units.at(*speed), where);
    return true;
  }
  if (name == "length_m") set_length(cable, text, "m", where);
  return name == "length_m";
}

void GraphFile::warn_of_unread(std::string_view what, const std::vector<std::string>& names) {
  if (names.empty()) return;
  warnings.add("unused-columns", fmt::format("The list of cables has {} that closim leaves aside: {}.", what,
                                             prose_list(names, "and")));
}

bool GraphFile::has_lengths() const {
  return std::ranges::any_of(cables, [](const Cable& cable) { return cable.length_m > 0; });
}

void GraphFile::fail(int line, const std::string& message) const {
  throw InputError({source, line, 1}, message);
}

bool names_a_graph(std::string_view file) {
  std::string name = lowercase(file);
  if (name.ends_with(".gz") || name.ends_with(".xz")) name.resize(name.size() - 3);
  return find_name(std::filesystem::path(name).extension().string(),
                   {".graphml", ".csv", ".dot", ".gv", ".yaml", ".yml"})
      .has_value();
}

GraphFile read_graph(std::string_view text, const std::string& source) {
  GraphFile graph{source};
  if (!trim(text).empty()) reader_for(text)(text, graph);
  if (graph.cables.empty()) graph.fail(1, "the file lists no cable; give an edge or a row for each");
  settle_kinds(graph);
  merge_mirrored_cables(graph);
  return graph;
}

}  // namespace closim::inline imports
