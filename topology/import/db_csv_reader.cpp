// ibdiagnet2.db_csv is a series of CSV tables, each between lines such as START_NODES and END_NODES.

#include "base/csv.hpp"
#include "topology/import/dump_readers.hpp"
#include "topology/import/link_speeds.hpp"

namespace closim::inline imports {
namespace {

// The codes of LinkWidthActv and LinkSpeedActv, as in ibdiagnet's Fabric.h. The speed is a mask, in which an
// extended speed outranks the old bits.
std::optional<BitRate> speed_of_codes(std::uint64_t width, std::uint64_t speed) {
  static const std::map<std::uint64_t, std::uint64_t> lanes = {{1, 1}, {2, 4}, {4, 8}, {8, 12}, {16, 2}};
  static const std::map<std::uint64_t, std::string_view> generations = {
      {0x1, "SDR"},   {0x2, "DDR"},   {0x4, "QDR"},       {0x100, "FDR"},    {0x200, "EDR"},
      {0x400, "HDR"}, {0x800, "NDR"}, {0x10000, "FDR10"}, {0x1000000, "XDR"}};
  const std::uint64_t highest = std::bit_floor(speed);
  if (!lanes.contains(width) || !generations.contains(highest)) return std::nullopt;
  return link_speed(lanes.at(width), generations.at(highest));
}

// A spreadsheet pads the lines around a table with separators.
CsvReader db_table(std::string_view text, const std::string& source, std::string_view name,
                   const Names& columns, const Names& optional = {}) {
  LineScanner in(text, source);
  const auto find_line = [&](const std::string& mark) {
    while (in.next_line()) {
      if (in.rest().substr(0, in.rest().find_first_of(",; \t")) == mark) return in.rest().data();
    }
    in.fail(fmt::format("the file has no line {}, so it may be cut short; capture the fabric again, whole",
                        mark));
  };
  const char* const start = find_line(fmt::format("START_{}", name));
  const int lines_before = in.line_number() - 1;
  return {{start, find_line(fmt::format("END_{}", name))}, source, columns, optional, lines_before};
}

std::uint64_t db_number(CsvReader& csv, std::size_t column) {
  LineScanner cell(csv.cell(column), {});
  cell.next_line();
  const std::optional<std::uint64_t> found = cell.take_number(cell.rest().starts_with("0x") ? 16 : 10);
  if (found && cell.rest().empty()) return *found;
  throw InputError(csv.where(column), fmt::format("{} is not a number, so the line is damaged; capture the "
                                                  "fabric again",
                                                  quote(csv.cell(column))));
}

std::map<Guid, Dump::Node> read_db_nodes(std::string_view text, const std::string& source) {
  constexpr std::uint64_t switch_type = 2;
  constexpr std::uint64_t router_type = 3;
  enum Column : std::size_t { type, guid, description, ports, system };
  CsvReader csv =
      db_table(text, source, "NODES", {"NodeType", "NodeGUID", "NodeDesc", "NumPorts", "SystemImageGUID"});
  std::map<Guid, Dump::Node> nodes;
  while (csv.next_row()) {
    nodes[db_number(csv, guid)] = {
        .is_switch = db_number(csv, type) == switch_type,
        .guid = db_number(csv, guid),
        .description = std::string(csv.cell(description)),
        .ports = static_cast<std::uint16_t>(std::min(db_number(csv, ports), most_node_ports)),
        .system = db_number(csv, system),
        .is_router = db_number(csv, type) == router_type};
  }
  return nodes;
}

struct DbPort {
  Guid guid = 0;
  Lid lid;
  std::optional<BitRate> speed;
  bool active = true;
};

// By their node's GUID and their number.
auto read_db_ports(std::string_view text, const std::string& source) {
  enum Column : std::size_t { node, port, guid, lid, width, speed, state };
  constexpr std::uint64_t active_state = 4;
  CsvReader csv =
      db_table(text, source, "PORTS",
               {"NodeGuid", "PortNum", "PortGuid", "LID", "LinkWidthActv", "LinkSpeedActv"}, {"PortState"});
  std::map<std::pair<Guid, std::uint64_t>, DbPort> ports;
  while (csv.next_row()) {
    ports[{db_number(csv, node), db_number(csv, port)}] = {
        db_number(csv, guid), valid_lid(db_number(csv, lid)),
        speed_of_codes(db_number(csv, width), db_number(csv, speed)),
        !csv.has(state) || db_number(csv, state) == active_state};
  }
  return ports;
}

}  // namespace

Dump read_db_csv(std::string_view text, const std::string& source) {
  const std::map<Guid, Dump::Node> nodes = read_db_nodes(text, source);
  auto ports = read_db_ports(text, source);
  DumpBuilder builder(source);
  CsvReader links = db_table(text, source, "LINKS", {"NodeGuid1", "PortNum1", "NodeGuid2", "PortNum2"});
  while (links.next_row()) {
    std::array<DumpBuilder::CableEnd, 2> ends;
    std::optional<BitRate> speed;
    for (const std::size_t side : {0U, 1U}) {
      const Guid guid = db_number(links, 2 * side);
      const std::uint64_t port = db_number(links, 2 * side + 1);
      const auto node = nodes.find(guid);
      if (node == nodes.end() || port < 1 || port > node->second.ports)
        throw InputError(links.where(2 * side),
                         "the table of nodes has no such port; capture the fabric again");
      // A switch has one GUID and one LID, which are those of its port 0.
      const DbPort& address = ports[{guid, node->second.is_switch ? 0 : port}];
      ends.at(side) = {node->second, static_cast<std::uint16_t>(port),
                       address.guid != 0 ? address.guid : guid + port, address.lid};
      const DbPort& own = ports[{guid, port}];
      if (!own.active) builder.mark_inactive(ends.at(side));
      if (!speed) speed = own.speed;
    }
    builder.join(ends, speed, links.where(0).line);
  }
  return std::move(builder).finish();
}

}  // namespace closim::inline imports
