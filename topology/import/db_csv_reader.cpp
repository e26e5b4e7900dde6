// ibdiagnet2.db_csv is a series of CSV tables, each between lines such as START_NODES and END_NODES.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/csv.hpp"
#include "topology/import/dump_readers.hpp"
#include "topology/import/dump_scanner.hpp"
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

class DbCsvReader {
 public:
  DbCsvReader(std::string_view text, std::string source) : text_(text), source_(std::move(source)) {}

  Dump read() && {
    read_nodes();
    read_ports();
    DumpBuilder builder(source_);
    CsvReader links = table("LINKS", {"NodeGuid1", "PortNum1", "NodeGuid2", "PortNum2"});
    while (links.next_row()) {
      const auto [near, speed] = end_in(links, 0);
      const auto [far, far_speed] = end_in(links, 2);
      for (const DumpBuilder::CableEnd& end : {near, far}) {
        if (!ports_[{end.node.guid, end.port}].active) builder.mark_inactive(end);
      }
      builder.join({near, far}, speed ? speed : far_speed, links.where(0).line);
    }
    return std::move(builder).finish();
  }

 private:
  struct Port {
    Guid guid = 0;
    Lid lid;
    std::optional<BitRate> speed;
    bool active = true;
  };

  // A spreadsheet pads the lines around a table with separators.
  [[nodiscard]] CsvReader table(std::string_view name, const Names& columns,
                                const Names& optional = {}) const {
    LineScanner in(text_, source_);
    const auto find_line = [&](const std::string& mark) {
      while (in.next_line()) {
        if (in.rest().substr(0, in.rest().find_first_of(",; \t")) == mark) return in.rest().data();
      }
      in.fail(fmt::format("the file has no line {}, so it may be cut short; capture the fabric again, whole",
                          mark));
    };
    const char* const start = find_line(fmt::format("START_{}", name));
    const int lines_before = in.line_number() - 1;
    return {{start, find_line(fmt::format("END_{}", name))}, source_, columns, optional, lines_before};
  }

  static std::uint64_t number(CsvReader& csv, std::size_t column) {
    LineScanner cell(csv.cell(column), {});
    cell.next_line();
    const std::optional<std::uint64_t> found = cell.take_number(cell.rest().starts_with("0x") ? 16 : 10);
    if (found && cell.rest().empty()) return *found;
    throw InputError(csv.where(column), fmt::format("{} is not a number, so the line is damaged; capture the "
                                                    "fabric again",
                                                    quote(csv.cell(column))));
  }

  void read_nodes() {
    constexpr std::uint64_t switch_type = 2;
    constexpr std::uint64_t router_type = 3;
    enum Column : std::size_t { type, guid, description, ports, system };
    CsvReader csv = table("NODES", {"NodeType", "NodeGUID", "NodeDesc", "NumPorts", "SystemImageGUID"});
    while (csv.next_row()) {
      nodes_[number(csv, guid)] = {number(csv, type) == switch_type,
                                   number(csv, guid),
                                   std::string(csv.cell(description)),
                                   static_cast<std::uint16_t>(std::min(number(csv, ports), most_node_ports)),
                                   {},
                                   number(csv, system),
                                   number(csv, type) == router_type};
    }
  }

  void read_ports() {
    enum Column : std::size_t { node, port, guid, lid, width, speed, state };
    constexpr std::uint64_t active_state = 4;
    CsvReader csv = table(
        "PORTS", {"NodeGuid", "PortNum", "PortGuid", "LID", "LinkWidthActv", "LinkSpeedActv"}, {"PortState"});
    while (csv.next_row()) {
      ports_[{number(csv, node), number(csv, port)}] = {
          number(csv, guid), valid_lid(number(csv, lid)),
          speed_of_codes(number(csv, width), number(csv, speed)),
          !csv.has(state) || number(csv, state) == active_state};
    }
  }

  // Of a link, whose row has a node's GUID in this column and its port in the next.
  std::pair<DumpBuilder::CableEnd, std::optional<BitRate>> end_in(CsvReader& links, std::size_t column) {
    const Guid guid = number(links, column);
    const std::uint64_t port = number(links, column + 1);
    const auto node = nodes_.find(guid);
    if (node == nodes_.end() || port < 1 || port > node->second.ports)
      throw InputError(links.where(column), "the table of nodes has no such port; capture the fabric again");
    // A switch has one GUID and one LID, which are those of its port 0.
    const Port& address = ports_[{guid, node->second.is_switch ? 0 : port}];
    return {{node->second, static_cast<std::uint16_t>(port), address.guid != 0 ? address.guid : guid + port,
             address.lid},
            ports_[{guid, port}].speed};
  }

  std::string_view text_;
  std::string source_;
  std::map<Guid, Dump::Node> nodes_;
  std::map<std::pair<Guid, std::uint64_t>, Port> ports_;
};

}  // namespace

Dump read_db_csv(std::string_view text, const std::string& source) {
  return DbCsvReader(text, source).read();
}

}  // namespace closim::inline imports
