#include "sim/views/fabric_view.hpp"

namespace closim::inline views {
namespace {

constexpr std::size_t most_boxes_in_row = 64;
// Between two rows. Above the leaves of a few racks, each single switch matters less.
constexpr std::size_t most_lines = 520;
constexpr std::size_t most_lines_above_racks = 128;
constexpr std::uint32_t no_box = ~0U;

class ViewMaker {
 public:
  explicit ViewMaker(const Fabric& fabric) : fabric_(fabric), box_of_(fabric.nodes().size(), no_box) {}

  void add_row(std::string name, std::vector<ViewBox> boxes) {
    if (boxes.empty()) return;
    for (ViewBox& box : boxes) {
      box.row = size32(view_.rows);
      for (const NodeId id : box.nodes) box_of_[id] = size32(view_.boxes);
      view_.boxes.push_back(std::move(box));
    }
    view_.rows.push_back(std::move(name));
  }

  // Adds a row for each tier of the switches above the first row. The whole fabric has those that reach no
  // host too.
  void add_switches(Scope::Level level) {
    const bool whole = level == Scope::Level::fabric;
    IdVector<NodeId, Reach> reach(fabric_.switch_count());
    for (std::uint32_t column = 0; column < view_.boxes.size(); ++column) {
      for (const NodeId id : view_.boxes[column].nodes) extend(id, {column, column}, reach);
    }
    for (std::uint32_t tier = 0; tier < fabric_.tiers(); ++tier) {
      std::vector<NodeId> switches;
      for (const NodeId id : fabric_.switches()) {
        if (fabric_.nodes()[id].tier == tier && (whole || reach[id].first != no_box)) switches.push_back(id);
      }
      std::ranges::stable_sort(switches, {},
                               [&](NodeId id) { return std::uint64_t{reach[id].first} + reach[id].last; });
      for (const NodeId id : switches) extend(id, reach[id], reach);
      const bool fit = switches.size() <= most_boxes_in_row &&
                       lines_below(switches) <=
                           (tier > 0 && level >= Scope::Level::rack ? most_lines_above_racks : most_lines);
      add_row(fabric_.tier_name(tier), fit ? boxes_of(switches) : grouped(switches, reach));
    }
  }

  // One for each node, as far as they fit a row.
  [[nodiscard]] std::vector<ViewBox> boxes_of(const std::vector<NodeId>& nodes) const {
    std::vector<std::vector<NodeId>> groups;
    groups.reserve(nodes.size());
    for (const NodeId id : nodes) groups.push_back({id});
    return boxes_of(std::move(groups));
  }

  // With `only`, the cables of that node alone are drawn.
  FabricView finish(NodeId only = {}) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<CableId>> bundles;
    for (const ViewBox& box : view_.boxes) {
      for (const NodeId id : box.nodes) {
        for (const LinkId link : fabric_.links_from(id)) {
          const NodeId peer = fabric_.to(link);
          if (link != up_link(cable_of(link)) || box_of_[peer] == no_box ||
              (only.valid() && id != only && peer != only))
            continue;
          bundles[std::minmax(box_of_[id], box_of_[peer])].push_back(cable_of(link));
        }
      }
    }
    for (auto& [ends, cables] : bundles)
      view_.bundles.push_back({ends.first, ends.second, std::move(cables)});
    return std::move(view_);
  }

 private:
  // The columns of the first row that lie below a switch.
  struct Reach {
    std::uint32_t first = no_box;
    std::uint32_t last = 0;
  };

  // Passes a node's reach on to the switches above it.
  void extend(NodeId id, Reach own, IdVector<NodeId, Reach>& reach) const {
    for (const LinkId link : fabric_.links_from(id)) {
      const NodeId peer = fabric_.to(link);
      if (fabric_.is_switch(peer) &&
          (!fabric_.is_switch(id) || fabric_.nodes()[peer].tier > fabric_.nodes()[id].tier))
        reach[peer] = {std::min(reach[peer].first, own.first), std::max(reach[peer].last, own.last)};
    }
  }

  [[nodiscard]] std::size_t lines_below(const std::vector<NodeId>& switches) const {
    std::size_t lines = 0;
    for (const NodeId id : switches) {
      std::set<std::uint32_t> boxes = {no_box};
      for (const LinkId link : fabric_.links_from(id)) boxes.insert(box_of_[fabric_.to(link)]);
      lines += boxes.size() - 1;
    }
    return lines;
  }

  // Switches above the same columns share a box. Planes stay apart if there is room.
  [[nodiscard]] std::vector<ViewBox> grouped(const std::vector<NodeId>& switches,
                                             const IdVector<NodeId, Reach>& reach) const {
    std::map<std::array<std::uint32_t, 3>, std::vector<NodeId>> by_key;
    for (const bool by_plane : {true, false}) {
      by_key.clear();
      for (const NodeId id : switches)
        by_key[{reach[id].first, reach[id].last, by_plane ? fabric_.nodes()[id].plane : 0U}].push_back(id);
      if (by_key.size() <= Scopes::most_columns / 2) break;
    }
    std::vector<std::vector<NodeId>> groups;
    groups.reserve(by_key.size());
    for (auto& [key, nodes] : by_key) groups.push_back(std::move(nodes));
    return boxes_of(std::move(groups));
  }

  [[nodiscard]] std::vector<ViewBox> boxes_of(std::vector<std::vector<NodeId>> groups) const {
    const auto join = [](std::vector<NodeId>& group, const std::vector<NodeId>& next) {
      group.insert(group.end(), next.begin(), next.end());
    };
    std::vector<ViewBox> boxes;
    for (std::vector<NodeId>& nodes : join_neighbors(std::move(groups), most_boxes_in_row, join)) {
      std::string name = fabric_.name(nodes.front());
      if (nodes.size() > 1) name += " to " + fabric_.name(nodes.back());
      const std::uint32_t count = size32(nodes);
      boxes.push_back({.name = std::move(name), .count = count, .nodes = std::move(nodes)});
    }
    return boxes;
  }

  const Fabric& fabric_;
  FabricView view_;
  IdVector<NodeId, std::uint32_t> box_of_;
};

// Each once, although a NIC may have several ports.
void add_nics(const Fabric& fabric, HostId host, std::vector<NodeId>& nics) {
  const std::ptrdiff_t first = std::ssize(nics);
  for (const EndpointId port : fabric.hosts()[host].endpoints) {
    if (std::find(nics.begin() + first, nics.end(), fabric.adapter_of(port)) == nics.end())
      nics.push_back(fabric.adapter_of(port));
  }
}

}  // namespace

FabricView view_scope(const Fabric& fabric, const Scopes& scopes, const Scope& scope) {
  ViewMaker maker(fabric);
  if (scope.is_one_host()) {
    std::vector<NodeId> nics;
    add_nics(fabric, HostId{scope.first}, nics);
    maker.add_row("NICs", maker.boxes_of(nics));
  } else {
    std::vector<ViewBox> boxes;
    for (const Scopes::Column& column : scopes.columns(scope)) {
      ViewBox& box = boxes.emplace_back(
          ViewBox{.name = scopes.name(column.scope), .count = size32(column.hosts), .opens = column.scope});
      for (const HostId host : column.hosts) add_nics(fabric, host, box.nodes);
      box.beyond_cut = static_cast<double>(std::ranges::count_if(
                           column.hosts, [&](HostId host) { return scopes.in_second_half(host); })) /
                       box.count;
    }
    const std::string name = scopes.plural(boxes[0].opens.value().level);
    maker.add_row(name, std::move(boxes));
  }
  maker.add_switches(scope.level);
  return maker.finish();
}

FabricView view_switch(const Fabric& fabric, NodeId center) {
  const std::uint8_t tier = fabric.nodes()[center].tier;
  std::vector<NodeId> below;
  std::vector<NodeId> above;
  std::set<NodeId> seen = {center};
  for (const LinkId link : fabric.links_from(center)) {
    const NodeId peer = fabric.to(link);
    std::vector<NodeId>& row = fabric.is_switch(peer) && fabric.nodes()[peer].tier >= tier ? above : below;
    if (seen.insert(peer).second) row.push_back(peer);
  }
  const auto row_name = [&](const std::vector<NodeId>& nodes) {
    return nodes.empty() || !fabric.is_switch(nodes[0]) ? "NICs"
                                                        : fabric.tier_name(fabric.nodes()[nodes[0]].tier);
  };
  ViewMaker maker(fabric);
  for (const std::vector<NodeId>& nodes : {below, {center}, above})
    maker.add_row(row_name(nodes), maker.boxes_of(nodes));
  return maker.finish(center);
}

}  // namespace closim::inline views
