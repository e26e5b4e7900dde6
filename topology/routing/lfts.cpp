#include "topology/routing/lfts.hpp"

#include "base/assert.hpp"
#include "base/line_scanner.hpp"

namespace closim::inline routing {
namespace {

constexpr std::uint64_t no_port = 255;

// 0x0001 005 # Channel Adapter portguid 0x0002c9040092e5dd: 'host00000 mlx5_0'
// or, in an .fdbs file: 0x0001 : 005 : 02 : yes
void read_entry(LineScanner& in, TableFile& file, bool in_table) {
  if (!in_table) in.fail("this entry has no 'Unicast lids' heading above it; dump the tables again, whole");
  const auto lid = in.take_number(16);
  in.take(":");
  if (in.take("UNREACHABLE")) return;
  const auto port = in.take_number();
  if (!lid || !port || *lid > lids_per_subnet || *port > 0xFFFF) {
    in.fail("expected a LID and a port; write them like '0x0001 005', or dump the tables again");
  }
  const Guid destination = in.skip_past("portguid") ? in.take_number(16).value_or(0) : 0;
  if (*port == no_port) return;
  CLOSIM_ASSERT(!file.tables.empty());
  file.tables.back().entries.push_back(
      {static_cast<std::uint16_t>(*lid), static_cast<std::uint16_t>(*port), in.line_number(), destination});
}

// The comment that ends each LID's line in the dump.
std::vector<std::string> describe_lids(const Fabric& fabric, const Subnet& subnet) {
  std::vector<std::string> notes(subnet.lids + 1);
  for (const Subnet::Switch& each : subnet.switches) {
    notes[each.lid.value] = fmt::format(" # Switch portguid 0x{:016x}: '{}'\n", fabric.guid(each.node),
                                        fabric.description(each.node));
    for (const Subnet::Adapter& adapter : each.adapters) {
      std::fill_n(notes.begin() + adapter.lid.value, subnet.lids_per_port(),
                  fmt::format(" # Channel Adapter portguid 0x{:016x}: '{}'\n", fabric.guid(adapter.endpoint),
                              fabric.description(fabric.adapter_of(adapter.endpoint))));
    }
  }
  return notes;
}

}  // namespace

TableFile read_lfts(std::string_view text, const std::string& source) {
  TableFile file{source, {}};
  bool unicast = true;
  bool in_table = false;
  for (LineScanner in(text, source); in.next_line();) {
    if (in.skip_past("Unicast lids") || in.skip_past("dump_ucast_routes:")) {
      const auto guid = in.skip_past("guid 0x") || in.take("Switch 0x") ? in.take_number(16) : std::nullopt;
      if (!guid)
        in.fail("this heading names no switch; write it like 'Unicast lids guid 0x0002c903007ed4d4'");
      file.tables.push_back({*guid, {}});
      unicast = true;
      in_table = true;
    } else if (in.take("Multicast mlids")) {
      unicast = false;
    } else if (unicast && in.rest().starts_with("0x")) {
      read_entry(in, file, in_table);
    } else if (in.skip_past("lids dumped")) {
      in_table = false;
    }
  }
  if (file.tables.empty()) {
    throw InputError({source, 1, 1},
                     "the file holds no forwarding table; give opensm-lfts.dump, ibdiagnet2.fdbs, or the "
                     "output of ibroute or dump_fts");
  }
  return file;
}

void write_lfts(const Fabric& fabric, const Subnet& subnet, const ForwardingTables& tables,
                const TextSink& write) {
  const std::vector<std::string> notes = describe_lids(fabric, subnet);
  for (const SwitchId id : subnet.switches.ids()) {
    const Subnet::Switch& at = subnet.switches[id];
    if (fabric.port_count(at.node) >= no_port)
      throw InputError({"--lfts"},
                       fmt::format("{} has {} ports, and this format holds {}; use smaller switches",
                                   fabric.name(at.node), fabric.port_count(at.node), no_port - 1));
    std::string text =
        fmt::format("Unicast lids [0-{}] of switch Lid {} guid 0x{:016x} ('{}'):\n", subnet.lids,
                    at.lid.value, fabric.guid(at.node), fabric.description(at.node));
    for (Lid lid{1}; lid.value <= subnet.lids; ++lid) {
      const Slot slot = tables.get(id, lid);
      if (slot == no_slot && lid != at.lid) continue;
      const std::uint16_t port =
          lid == at.lid ? std::uint16_t{0} : fabric.port(fabric.links_from(at.node)[slot]);
      fmt::format_to(std::back_inserter(text), "0x{:04x} {:03}{}", lid.value, port, notes[lid.value]);
    }
    write(text + fmt::format("{} lids dumped\n", subnet.lids));
  }
}

std::set<Guid> read_guid_list(std::string_view text, const std::string& source) {
  std::set<Guid> guids;
  for (LineScanner in(text, source); in.next_line();) {
    if (in.rest().empty() || in.rest().starts_with('#')) continue;
    const std::size_t length = in.rest().size();
    const std::size_t word = std::min(in.rest().find_first_of(" \t#"), length);
    const auto guid = in.take_number(16);
    if (!guid || length - in.rest().size() < word)
      in.fail("expected a GUID; write one on each line, like 0x0002c903005f8770");
    guids.insert(*guid);
  }
  return guids;
}

}  // namespace closim::inline routing
