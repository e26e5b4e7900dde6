// ibdiagnet2.net_dump has a table for each switch, with a row for each port. A row names the far port by its
// label, such as 1/16/2 for the second half of cage 16, and that switch's own table gives its number.

#include "topology/import/dump_readers.hpp"
#include "topology/import/link_speeds.hpp"

namespace closim::inline imports {
namespace {

class NetDumpReader {
 public:
  NetDumpReader(std::string_view text, const std::string& source) : in_(text, source), builder_(source) {}

  Dump read() && {
    while (in_.next_line()) {
      if (in_.rest().starts_with('"')) {
        read_switch();
      } else if (in_.rest().starts_with('#') && in_.rest().find("IB#") != std::string_view::npos) {
        columns_ = cells();
      } else if (current_ != nullptr &&
                 (in_.at_digit() || in_.rest().find(" : ") != std::string_view::npos)) {
        read_row();
      }
    }
    for (const Row& row : rows_)
      builder_.join({end_at(*row.own, row.port), far_end(row)}, row.speed, row.where.line);
    return std::move(builder_).finish();
  }

 private:
  struct Table {
    Dump::Node node;
    std::map<std::string_view, std::uint16_t> port_labeled = {};
  };
  struct Row {
    const Table* own;
    std::uint16_t port;
    Location where;
    std::string_view far_label;
    std::optional<BitRate> speed = {};
    DumpBuilder::CableEnd far = {};
  };

  // All but the description, which may hold colons.
  [[nodiscard]] Names cells() const {
    Names all = split(in_.rest().substr(0, in_.rest().find('"')), ':');
    std::ranges::transform(all, all.begin(), trim);
    return all;
  }
  static std::optional<std::uint64_t> number_in(std::string_view cell, int base = 10) {
    LineScanner scanner(cell, {});
    scanner.next_line();
    return scanner.take_number(base);
  }

  // "MF0;leaf0:MQM9700/U1", Mellanox, 0x1070fd03001adeb4, LID 24
  void read_switch() {
    Dump::Node node{.is_switch = true, .description = in_.description()};
    in_.need_past(", 0x");
    node.guid = in_.guid();
    in_.need_past("LID");
    node.lid = in_.lid();
    const auto [entry, is_new] = tables_.try_emplace(node.guid, Table{node});
    if (!is_new) in_.fail(quote(node.description) + " is listed twice; keep one capture in the file");
    current_ = &entry->second;
  }

  // 1/1/2 : 2 : ACT : LINK UP : 5 : 4x : 100 : RS : NO-RTR : 0xe09d73030015b4f6 : 1 : 175 : "gpu1 mlx5_0"
  void read_row() {
    const Names row = cells();
    const auto cell = [&](std::string_view column) {
      const std::size_t index = find_name(column, columns_).value_or(row.size());
      if (index >= row.size()) in_.expected("the column " + quote(column));
      return row[index];
    };
    const std::uint64_t number = number_in(cell("IB#")).value_or(0);
    if (number < 1 || number > most_node_ports) in_.expected("a port number");
    const auto port = static_cast<std::uint16_t>(number);
    current_->port_labeled[row[0]] = port;
    current_->node.ports = std::max(current_->node.ports, port);
    if (find_name(cell("Sta"), {"DOWN", "DWN"}) || cell("Neighbor Guid").empty()) return;
    if (!cell("Sta").starts_with("ACT")) builder_.mark_inactive(end_at(*current_, port));
    Row link{.own = current_, .port = port, .where = in_.where(), .far_label = cell("N#")};
    link.speed = link_speed(number_in(cell("LWA")).value_or(0), cell("LSA"));
    link.far.guid = in_.need(number_in(cell("Neighbor Guid"), 16), "a GUID");
    link.far.node.guid = link.far.guid;
    link.far.lid = valid_lid(number_in(cell("NLID")).value_or(0));
    if (!trim(in_.rest()).ends_with('"')) in_.expected("a description in quotes");
    link.far.node.description = in_.description();
    rows_.push_back(std::move(link));
  }

  static DumpBuilder::CableEnd end_at(const Table& table, std::uint16_t port) {
    return {table.node, port, table.node.guid, table.node.lid};
  }

  [[nodiscard]] DumpBuilder::CableEnd far_end(const Row& row) const {
    const auto table = tables_.find(row.far.node.guid);
    if (table == tables_.end()) {
      // Only a switch's labels have a slash.
      const std::uint64_t port =
          row.far_label.find('/') == std::string_view::npos ? number_in(row.far_label).value_or(0) : 0;
      require_adapter(port, row.far.node.description, row.where);
      DumpBuilder::CableEnd end = row.far;
      end.port = static_cast<std::uint16_t>(port);
      return end;
    }
    const auto port = table->second.port_labeled.find(row.far_label);
    if (port != table->second.port_labeled.end()) return end_at(table->second, port->second);
    throw InputError(row.where, "this cable leads to the port " + quote(row.far_label) +
                                    ", which its switch never lists; capture the fabric again, whole");
  }

  DumpScanner in_;
  DumpBuilder builder_;
  Names columns_;
  std::map<Guid, Table> tables_;
  Table* current_ = nullptr;
  std::vector<Row> rows_;  // of the ports that are up
};

}  // namespace

Dump read_net_dump(std::string_view text, const std::string& source) {
  return NetDumpReader(text, source).read();
}

}  // namespace closim::inline imports
