#include "topology/import/graph.hpp"

#include "base/assert.hpp"
#include "base/format.hpp"
#include "base/line_scanner.hpp"
#include "base/parse_units.hpp"
#include "base/text.hpp"

namespace closim::inline imports {
namespace {

constexpr double longest_cable_m = 4e7;

// Where the file marks no host, names tell. All else is a switch.
void infer_kinds(GraphFile& graph) {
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

// LLDP and hand-kept lists give a cable once from each end, so this keeps one of two rows that have the same
// ends in opposite order. Rows that name no ports might be parallel cables, so they are merged only if every
// row of their kind has its mirror.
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
    CLOSIM_ASSERT(first < second);
    GraphFile::Cable& kept = graph.cables[first];
    GraphFile::Cable& mirror = graph.cables[second];
    if (!kept.speed || (mirror.speed && mirror.speed < kept.speed)) kept.speed = mirror.speed;
    kept.length_m = std::max(kept.length_m, mirror.length_m);
    mirror.end[0].device = {};
  }
  std::erase_if(graph.cables, [](const GraphFile::Cable& cable) { return !cable.end[0].device.valid(); });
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
  CLOSIM_ASSERT(device.value < devices.size());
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
  infer_kinds(graph);
  merge_mirrored_cables(graph);
  return graph;
}

}  // namespace closim::inline imports
