#include "support/imports.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "topology/formats/exports.hpp"

namespace closim::tests {

std::string imported(const std::string& file, const std::string& routing) {
  return fmt::format("fabric: {{topology: import, file: '{}'}}\nnetwork: {{routing: {}}}\n", file, routing);
}

std::string fault_input(const std::string& path) { return TEST_DATA "/faults/" + path; }

std::string warnings_of(const Result& result) {
  return fmt::format("{}", fmt::join(result.warnings.texts(), "\n"));
}

Result grade(const std::string& yaml, const Settings& settings) { return grade_fabric(read(yaml, settings)); }

std::string tables_of(const std::string& yaml, const Settings& settings) {
  std::string text;
  grade_fabric(read(yaml, settings), [&](std::string_view piece) { text += piece; });
  return text;
}

std::string export_of(const std::string& yaml, const Settings& settings) {
  Scenario scenario = read(yaml, settings);
  std::string text;
  export_formats()[0].write({build_topology(scenario.fabric, scenario.warnings),
                             scenario.fabric,
                             scenario.network.routing,
                             scenario.warnings,
                             {}},
                            [&](std::string_view piece) { text += piece; });
  return text;
}

// Ports are matched by GUID, since a port with no LID may get different ones.
std::size_t differing_entries(const std::string& ours, const std::string& theirs) {
  using Entry = std::tuple<Guid, Guid, std::uint16_t>;
  const auto entries = [](const std::string& text) {
    std::vector<Entry> found;
    for (const TableFile::Table& table : read_lfts(text, "dump").tables) {
      for (const TableFile::Entry& entry : table.entries)
        found.emplace_back(table.guid, entry.destination, entry.port);
    }
    std::ranges::sort(found);
    return found;
  };
  const std::vector<Entry> a = entries(ours);
  const std::vector<Entry> b = entries(theirs);
  std::vector<Entry> common;
  std::ranges::set_intersection(a, b, std::back_inserter(common));
  return std::max(a.size(), b.size()) - common.size();
}

std::size_t FabricText::add_switch() {
  nodes_.push_back({true, fmt::format("switch{}", nodes_.size()), {}});
  return nodes_.size() - 1;
}

void FabricText::add_adapter(std::size_t at, const std::string& host) {
  const std::size_t id = nodes_.size();
  nodes_.push_back(
      {false, host.empty() ? fmt::format("host{:04} mlx5_0", id) : fmt::format("{} mlx5_{}", host, id), {}});
  connect(at, id);
}

void FabricText::connect(std::size_t a, std::size_t b, const std::string& speed) {
  nodes_[a].ports.emplace_back(b, nodes_[b].ports.size() + (a == b ? 2 : 1), speed);
  nodes_[b].ports.emplace_back(a, nodes_[a].ports.size(), speed);
}

std::string FabricText::guid(std::size_t node) const {
  return fmt::format("{:016x}", hash(seed_, node) >> 16U << 2U);
}

std::string FabricText::text() const {
  const auto key = [&](std::size_t node) {
    return fmt::format("\"{}-{}\"", nodes_[node].is_switch ? 'S' : 'H', guid(node));
  };
  std::string text;
  for (std::size_t id = 0; id < nodes_.size(); ++id) {
    const Node& node = nodes_[id];
    text += node.is_switch
                ? fmt::format("switchguid=0x{}\nSwitch\t{} {}\t# \"{}\" base port 0 lid {} lmc 0\n", guid(id),
                              std::max<std::size_t>(node.ports.size(), 1), key(id), node.name, id + 1)
                : fmt::format("caguid=0x{}\nCa\t1 {}\t# \"{}\"\n", guid(id), key(id), node.name);
    for (std::size_t port = 0; port < node.ports.size(); ++port) {
      const auto& [peer, far_port, speed] = node.ports[port];
      text += fmt::format("[{}]\t{}[{}]\t# {}\"{}\" lid {} {}\n", port + 1, key(peer), far_port,
                          node.is_switch ? "" : fmt::format("lid {} lmc 0 ", id + 1), nodes_[peer].name,
                          peer + 1, speed);
    }
    text += '\n';
  }
  return text;
}

FabricText ring_of(std::size_t count, std::size_t hosts_each) {
  FabricText fabric(1);
  for (std::size_t i = 0; i < count; ++i) fabric.add_switch();
  for (std::size_t i = 0; i < count * hosts_each; ++i) fabric.add_adapter(i / hosts_each);
  for (std::size_t i = 0; i < count; ++i) fabric.connect(i, (i + 1) % count);
  return fabric;
}

FabricText torus_of(std::size_t side) {
  FabricText fabric(1);
  for (std::size_t i = 0; i < side * side; ++i) fabric.add_switch();
  for (std::size_t i = 0; i < side * side; ++i) {
    fabric.add_adapter(i);
    fabric.connect(i, i / side * side + (i + 1) % side);
    fabric.connect(i, (i + side) % (side * side));
  }
  return fabric;
}

}  // namespace closim::tests
