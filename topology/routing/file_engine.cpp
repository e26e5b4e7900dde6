// The `file` engine, after OpenSM's osm_ucast_file.c: loads forwarding tables from a dump.

#include "base/format.hpp"
#include "topology/routing/engine.hpp"

namespace closim::inline routing {
namespace {

// By port GUID: its first LID, and how many it has.
using PortLids = std::unordered_map<Guid, std::pair<Lid, std::uint32_t>>;

// Returns an entry for a port that the switch lacks, if there is one.
const TableFile::Entry* load(const EngineInput& input, SwitchId at, const TableFile::Table& table,
                             const PortLids& lids_of, ForwardingTables& tables) {
  const NodeId node = input.subnet.switches[at].node;
  const std::span<const LinkId> links = input.fabric.links_from(node);
  const std::size_t ports = input.fabric.port_count(node);
  std::vector<Slot> slot_of(ports + 1, no_slot);
  for (std::size_t slot = 0; slot < links.size(); ++slot)
    slot_of[input.fabric.port(links[slot])] = static_cast<Slot>(slot);
  // Entries that name their port go last, so that a stale LID never displaces one.
  for (const bool named : {false, true}) {
    for (const TableFile::Entry& entry : table.entries) {
      if (entry.port > ports) return &entry;
      // LIDs may have changed since the dump. An entry with a port GUID gets the LID that the port has now.
      const auto port = lids_of.find(entry.destination);
      if (named != (port != lids_of.end())) continue;
      const Lid lid = named ? port->second.first + entry.lid % port->second.second : Lid{entry.lid};
      if (lid.value <= input.subnet.lids) tables.set(at, lid, slot_of[entry.port]);
    }
  }
  return nullptr;
}

}  // namespace

EngineResult route_from_file(const EngineInput& input) {
  if (!input.spec.tables) return "no tables were given; name their file in network.subnet_manager.tables";
  const TableFile& file = *input.spec.tables;
  std::unordered_map<Guid, SwitchId> switch_with;
  PortLids lids_of;
  for (const SwitchId id : input.subnet.switches.ids()) {
    switch_with[input.guid(id)] = id;
    lids_of[input.guid(id)] = {input.subnet.switches[id].lid, 1};
    for (const Subnet::Adapter& adapter : input.subnet.switches[id].adapters)
      lids_of[input.fabric.guid(adapter.endpoint)] = {adapter.lid, input.subnet.lids_per_port()};
  }
  ForwardingTables tables(input.subnet);
  std::vector<bool> loaded(input.subnet.switches.size());
  for (const TableFile::Table& table : file.tables) {
    const auto found = switch_with.find(table.guid);
    if (found == switch_with.end()) continue;
    loaded[found->second.value] = true;
    if (const TableFile::Entry* const bad = load(input, found->second, table, lids_of, tables)) {
      return fmt::format("{}:{} names port {}, which '{}' does not have", file.source, bad->line, bad->port,
                         input.name(found->second));
    }
  }
  if (const auto missing = static_cast<std::uint64_t>(std::count(loaded.begin(), loaded.end(), false));
      missing > 0) {
    input.warnings.add(
        "missing-tables",
        fmt::format("{} has no table for {} of {}. A switch with no table forwards nothing.", file.source,
                    format_count(missing), format_count(loaded.size(), "switch", "switches")),
        {file.source});
  }
  return EngineOutput{std::move(tables)};
}

}  // namespace closim::inline routing
