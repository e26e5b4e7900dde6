// iblinkinfo prints a row for each port. A row names the far port by its LID, its number and its node's
// description, and only with -l by its GUID.

#include "topology/import/dump_readers.hpp"
#include "topology/import/link_speeds.hpp"

namespace closim::inline imports {
namespace {

using CableEnd = DumpBuilder::CableEnd;

class IblinkinfoReader {
 public:
  IblinkinfoReader(std::string_view text, const std::string& source) : in_(text, source), builder_(source) {}

  Dump read() && {
    while (in_.next_line()) {
      if (in_.rest().find("] ==(") != std::string_view::npos) {
        read_row();
      } else if (trim(in_.rest()).ends_with(':')) {
        read_heading();
      } else if (node_ && in_.at_digit()) {
        in_.expected("a port and its link");
      }
    }
    // With -l nothing tells a switch, but that all its ports have one GUID.
    for (Row& row : rows_) {
      Dump::Node& node = row.near.node;
      const auto [count, highest] = ports_of_[node.guid];
      node.is_switch = node.is_switch || (row.has_far_guid && count > 1);
      node.ports = highest;
      lists_adapters_ = lists_adapters_ || !node.is_switch;
      by_ends_.emplace(std::pair(name_of(row.near, row), name_of(row.far, row)), &row);
    }
    for (const Row& row : rows_) builder_.join({row.near, far_end(row)}, row.speed, row.where.line);
    return std::move(builder_).finish();
  }

 private:
  struct Row {
    CableEnd near;
    CableEnd far;
    bool has_far_guid = false;
    std::optional<BitRate> speed;
    Location where;
  };
  using PortName = std::tuple<Guid, Lid, std::uint16_t, std::string_view>;

  static PortName name_of(const CableEnd& end, const Row& row) {
    return {row.has_far_guid ? end.guid : 0, end.lid, end.port, end.node.description};
  }

  // Switch: 0x0002c903007b78b0 leaf0:    or    CA: gpu1 mlx5_0:
  void read_heading() {
    Dump::Node node{.is_switch = in_.take("Switch:") || in_.take("Switch ")};
    node.is_router = in_.take("Router:");
    if (!node.is_switch && !node.is_router && !in_.take("CA:")) return;
    if (node.is_switch) node.guid = in_.guid();
    node.description = trim(in_.rest().substr(0, in_.rest().rfind(':')));
    node_ = node;
  }

  // 9  1[  ], where the brackets may hold the number on a chassis' panel.
  void read_lid_and_port(CableEnd& end) {
    end.lid = in_.lid();
    end.port = in_.port_number();
    in_.need_past("]");
  }

  // An adapter's row starts with its port's GUID, and with -l every row does, and with a description.
  CableEnd read_near_end() {
    CableEnd end;
    const bool has_guid = in_.rest().starts_with("0x");
    if (has_guid) end.guid = in_.guid();
    if (has_guid && in_.take("\"")) {
      const std::string_view name = in_.rest().substr(0, in_.rest().rfind('"', in_.rest().find("] ==(")));
      end.node = {.guid = end.guid, .description = std::string(trim(name))};
      in_.take(name);
      in_.take("\"");
    } else {
      if (!node_ || node_->is_switch == has_guid) in_.expected("a line that starts with 'Switch:' or 'CA:'");
      if (node_->guid == 0) node_->guid = end.guid;
      end.node = *node_;
    }
    read_lid_and_port(end);
    auto& [count, highest] = ports_of_[end.node.guid];
    ++count;
    highest = std::max(highest, end.port);
    return end;
  }

  // 9  1[  ] ==( 4X  53.125 Gbps Active/  LinkUp)==>  1  1[  ] "gpu1 mlx5_0" ( )
  void read_row() {
    Row row;
    row.where = in_.where();
    row.near = read_near_end();
    in_.need_past("==(");
    const std::uint64_t lanes = in_.take_number().value_or(0);
    in_.take("X");
    const bool is_fdr10 = in_.rest().starts_with("10.0 Gbps (FDR10)");
    row.speed = link_speed(lanes, is_fdr10 ? "FDR10" : in_.take_word());
    const std::string_view state = in_.rest().substr(0, in_.rest().find("==>"));
    if (state.find("Init") != std::string_view::npos || state.find("Armed") != std::string_view::npos)
      builder_.mark_inactive(row.near);
    in_.need_past("==>");
    if (in_.rest().starts_with('[') || in_.rest().starts_with('"')) return;  // the port is down
    row.has_far_guid = in_.rest().starts_with("0x");
    if (row.has_far_guid) row.far.guid = in_.guid();
    read_lid_and_port(row.far);
    if (!trim(in_.rest()).ends_with(')')) in_.expected("a description and a remark in parentheses");
    row.far.node.description = in_.description();
    rows_.push_back(row);
  }

  CableEnd far_end(const Row& row) const {
    const auto [first, last] = by_ends_.equal_range({name_of(row.far, row), name_of(row.near, row)});
    const std::string& description = row.far.node.description;
    if (first != last && std::next(first) == last) return first->second->near;
    if (first != last)
      throw InputError(row.where, fmt::format("several ports of {} could be this cable's far end; keep one "
                                              "capture in the file, made with 'iblinkinfo -l'",
                                              quote(description)));
    // Old versions list only the switches, as --switches-only does.
    if (lists_adapters_)
      throw InputError(row.where, fmt::format("this cable leads to port {} of {}, which never lists it, so "
                                              "the file may be cut short; capture the fabric again, whole",
                                              row.far.port, quote(description)));
    require_adapter(row.far.port, description, row.where);
    CableEnd end = row.far;
    if (!row.has_far_guid) end.guid = guid_from_name(fmt::format("{} {}", row.near.node.guid, row.near.port));
    end.node.guid = end.guid;
    return end;
  }

  DumpScanner in_;
  DumpBuilder builder_;
  std::optional<Dump::Node> node_;                                    // whose rows follow
  std::map<Guid, std::pair<std::uint32_t, std::uint16_t>> ports_of_;  // how many, and the highest
  std::vector<Row> rows_;                                             // of the ports that are up
  std::multimap<std::pair<PortName, PortName>, const Row*> by_ends_;
  bool lists_adapters_ = false;
};

}  // namespace

Dump read_iblinkinfo(std::string_view text, const std::string& source) {
  return IblinkinfoReader(text, source).read();
}

}  // namespace closim::inline imports
