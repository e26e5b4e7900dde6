#include "sim/views/fabric_views.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "sim/views/pods.hpp"
#include "topology/formats/export_input.hpp"

namespace closim {

namespace {

constexpr std::size_t most_boxes_in_row = 64;
constexpr std::size_t most_lines_between_rows = 512;
constexpr std::size_t most_pods_shown = 48;
// Boxes and lines in all, which keeps a page under 3 MB.
constexpr std::size_t most_view_parts = 15'000;

struct Group {
  std::string first;
  std::string last;
  std::vector<NodeId> nodes;
  std::uint32_t count = 1;

  void add(const Group& next) {
    last = next.last;
    nodes.insert(nodes.end(), next.nodes.begin(), next.nodes.end());
    count += next.count;
  }
};

class ViewMaker {
 public:
  ViewMaker(const Fabric& fabric, const CableLoad& load_of) : fabric_(fabric), load_of_(load_of) {}

  // Every switch and host of a pod, as far as they fit.
  FabricView detail(std::string title, const Pod& pod) {
    start(std::move(title));
    add_row(host_groups(pod));
    for (const std::vector<NodeId>& tier : pod.switches)
      add_row(join_neighbors(switch_groups(tier), most_boxes_in_row));
    if (pod.switches.size() < fabric_.tiers()) {
      outside_ = add_box({"the tiers above", "the tiers above", {}}, size32(view_.rows), 0, 1);
      view_.rows.push_back(fabric_.tier_name(pod.switches.size()));
    }
    return finish();
  }

  // A box for each tier of each pod, and one in each site for each tier above them.
  FabricView overview(const Pod& whole, const std::vector<Pod>& pods) {
    start("The fabric");
    const std::vector<Pod> sites = switches_by_site(fabric_, whole);
    for (std::size_t row = 0; row <= fabric_.tiers(); ++row) {
      const bool in_pods = row <= pods[0].switches.size();
      std::vector<Group> groups;
      for (const Pod& pod : in_pods ? pods : sites) {
        const std::vector<Group> all =
            join_neighbors(row == 0 ? host_groups(pod) : switch_groups(pod.switches[row - 1]), 1);
        groups.push_back(all.empty() ? Group{"none", "none", {}} : all[0]);
      }
      add_row(groups);
    }
    return finish();
  }

 private:
  static constexpr std::uint32_t no_box = ~0U;

  void start(std::string title) {
    view_ = {std::move(title)};
    box_of_.assign(fabric_.nodes().size(), no_box);
    shown_.clear();
    outside_ = no_box;
  }

  [[nodiscard]] std::vector<Group> switch_groups(const std::vector<NodeId>& switches) const {
    std::vector<Group> groups;
    groups.reserve(switches.size());
    for (const NodeId id : switches) groups.push_back({fabric_.name(id), fabric_.name(id), {id}});
    return groups;
  }

  // Many hosts are joined by the leaf of their first port.
  [[nodiscard]] std::vector<Group> host_groups(const Pod& pod) const {
    std::vector<Group> groups;
    NodeId leaf;
    for (const HostId id : pod.hosts) {
      const IdRange<EndpointId> ports = fabric_.hosts()[id].endpoints;
      const std::string name = device_name(fabric_, fabric_.adapter_of(ports.first));
      Group host{name, name, {}};
      for (const EndpointId port : ports) host.nodes.push_back(fabric_.adapter_of(port));
      const bool same_leaf =
          std::exchange(leaf, fabric_.leaf_of(ports.first)) == fabric_.leaf_of(ports.first);
      same_leaf&& pod.hosts.size() > most_boxes_in_row ? groups.back().add(host) : groups.push_back(host);
    }
    return join_neighbors(groups, most_boxes_in_row);
  }

  std::uint32_t add_box(const Group& group, double row, double left, double right) {
    for (const NodeId id : group.nodes) {
      if (std::exchange(box_of_[id], size32(view_.boxes)) == no_box) shown_.push_back(id);
    }
    view_.boxes.push_back({group.count > 1 ? fmt::format("{} to {}", group.first, group.last) : group.first,
                           row, left, right, group.count});
    return size32(view_.boxes) - 1;
  }

  void add_row(const std::vector<Group>& groups) {
    const double row = size32(view_.rows);
    for (std::uint32_t i = 0; i < groups.size(); ++i)
      add_box(groups[i], row, 1.0 * i / size32(groups), (i + 1.0) / size32(groups));
    view_.rows.push_back(row == 0 ? "hosts" : fabric_.tier_name(view_.rows.size() - 1));
  }

  using Bundles = std::map<std::pair<std::uint32_t, std::uint32_t>, ViewLoad>;

  FabricView finish() {
    std::map<double, Bundles> by_row;
    for (const NodeId id : shown_) {
      for (const LinkId link : fabric_.links_from(id)) {
        const NodeId peer = fabric_.to(link);
        const std::uint32_t other =
            box_of_[peer] == no_box && fabric_.is_switch(peer) ? outside_ : box_of_[peer];
        if (other == no_box) continue;
        const ViewLoad load = load_of_(cable_of(link));
        view_.boxes[box_of_[id]].load.add(load);
        if (other == outside_) view_.boxes[other].load.add(load);
        if (box_of_[id] < other) by_row[view_.boxes[box_of_[id]].row][{box_of_[id], other}].add(load);
      }
    }
    for (auto& [row, bundles] : by_row) {
      if (bundles.size() > most_lines_between_rows) bundles = through_junction(row, bundles);
      for (const auto& [ends, load] : bundles) view_.bundles.push_back({ends.first, ends.second, load});
    }
    return std::move(view_);
  }

  Bundles through_junction(double row, const Bundles& mesh) {
    const std::uint32_t junction = add_box({"a mesh of cables", "", {}, 0}, row + 0.5, 0, 1);
    Bundles joined;
    for (const auto& [ends, load] : mesh) {
      joined[{ends.first, junction}].add(load);
      joined[view_.boxes[ends.second].row > row ? std::pair(junction, ends.second)
                                                : std::pair(ends.second, junction)]
          .add(load);
      view_.boxes[junction].load.add(load);
    }
    return joined;
  }

  const Fabric& fabric_;
  const CableLoad& load_of_;
  FabricView view_;
  IdVector<NodeId, std::uint32_t> box_of_;
  std::vector<NodeId> shown_;
  std::uint32_t outside_ = no_box;
};

double middle_of_hosts(const FabricView& view, std::uint32_t hosts) {
  std::uint32_t left = hosts / 2;
  auto box = view.boxes.begin();
  for (; box->count < left; ++box) left -= box->count;
  return box->left + (box->right - box->left) * left / box->count;
}

// The hottest pods open first, as far as the page has room.
void open_pods(ViewMaker& maker, const std::vector<Pod>& pods, std::vector<FabricView>& views) {
  const std::size_t boxes_in_pods = pods.size() * (pods[0].switches.size() + 1);
  std::vector<double> heat(pods.size());
  for (std::size_t box = 0; box < boxes_in_pods; ++box)
    heat[box % pods.size()] += views[0].boxes[box].load.highest;
  std::vector<std::size_t> order(pods.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater<>(), [&](std::size_t pod) { return heat[pod]; });
  std::size_t parts = views[0].boxes.size() + views[0].bundles.size();
  for (const std::size_t pod : order) {
    FabricView view = maker.detail("The pod of " + views[0].boxes[pod].name, pods[pod]);
    if ((parts += view.boxes.size() + view.bundles.size()) > most_view_parts) return;
    for (std::size_t box = pod; box < boxes_in_pods; box += pods.size())
      views[0].boxes[box].opens = views.size();
    views.push_back(std::move(view));
  }
}

}  // namespace

std::vector<FabricView> view_fabric(const Fabric& fabric, std::span<const HostId> order,
                                    const CableLoad& load_of) {
  const Pod whole = arrange_fabric(fabric, order);
  const std::vector<Pod> pods = join_neighbors(split_into_pods(fabric, whole), most_pods_shown);
  ViewMaker maker(fabric, load_of);
  std::vector<FabricView> views = {maker.detail("The fabric", whole)};
  const auto is_summed_up = [](const ViewBox& box) { return box.row > 0 && box.count != 1; };
  if (pods.size() > 1 && std::ranges::any_of(views[0].boxes, is_summed_up)) {
    views[0] = maker.overview(whole, pods);
    open_pods(maker, pods, views);
  }
  if (order.size() > 1) views[0].cut = middle_of_hosts(views[0], size32(order));
  return views;
}

}  // namespace closim
