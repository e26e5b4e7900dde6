#include "topology/bisection.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>
#include <map>
#include <numeric>

namespace closim {
namespace {

using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;

struct Arc {
  std::int64_t capacity = 0;
  std::int64_t residual = 0;
  Traits::edge_descriptor reverse;
};

using FlowGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Arc>;

// The max-flow from the hosts in `side` to the rest. Twin switches are merged first: by symmetry some
// smallest cut keeps them together, and the graph shrinks from the fabric's size to its number of leaves.
double cut_gbps(const Fabric& fabric, IdRange<HostId> side) {
  constexpr std::uint32_t source = 0;
  constexpr std::uint32_t sink = 1;
  std::uint32_t vertices = 2;
  IdVector<NodeId, std::uint32_t> vertex(fabric.nodes().size());
  for (const NodeId id : fabric.nodes().ids()) {
    const Node& node = fabric.nodes()[id];
    if (node.kind == NodeKind::network_switch) {
      vertex[id] = node.twin == id ? vertices++ : vertex[node.twin];
    } else {
      vertex[id] = node.host >= side.first && node.host < side.last ? source : sink;
    }
  }

  // Counting in the largest common unit keeps the sums exact and far from overflow.
  std::int64_t unit = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> bundles;
  for (const CableId cable : fabric.cables().ids())
    unit = std::gcd(unit, fabric.type(up_link(cable)).speed.value);
  auto bundle = bundles.end();
  for (const CableId cable : fabric.cables().ids()) {
    const LinkId link = up_link(cable);
    if (fabric.type(link).tier == CableType::scale_up) continue;
    const std::pair ends{vertex[fabric.from(link)], vertex[fabric.to(link)]};
    if (bundle == bundles.end() || bundle->first != ends) bundle = bundles.try_emplace(ends, 0).first;
    bundle->second += fabric.type(link).speed.value / unit;
  }

  FlowGraph graph(vertices);
  const auto add_arc = [&](std::uint32_t from, std::uint32_t to, std::int64_t capacity) {
    const auto forward = boost::add_edge(from, to, Arc{capacity, 0, {}}, graph).first;
    const auto back = boost::add_edge(to, from, Arc{0, 0, forward}, graph).first;
    graph[forward].reverse = back;
  };
  for (const auto& [ends, capacity] : bundles) {
    add_arc(ends.first, ends.second, capacity);
    add_arc(ends.second, ends.first, capacity);
  }
  const std::int64_t flow = boost::push_relabel_max_flow(
      graph, source, sink, boost::get(&Arc::capacity, graph), boost::get(&Arc::residual, graph),
      boost::get(&Arc::reverse, graph), boost::get(boost::vertex_index, graph));
  return static_cast<double>(flow) * static_cast<double>(unit) / 1e9;
}

// The share of line rate at which spraying carries every permutation of the hosts, port to matching port.
// The worst one for a block with h of the N hosts sends min(h, N-h) of them through its uplinks.
double guaranteed_share(const ClosShape& shape, BitRate port_speed) {
  double share = 1;
  for (std::size_t index = 0; index + 1 < shape.tiers.size(); ++index) {
    const ClosTier& tier = shape.tiers[index];
    const std::uint32_t rails = index == 0 ? 1 : shape.rails;
    const auto full =
        std::min<std::uint64_t>(std::uint64_t{tier.leaves} / rails * shape.hosts_per_leaf, shape.hosts);
    // A partly filled block has the same uplinks, and never more crossing hosts than a full one.
    const auto crossing = static_cast<double>(std::min(full, shape.hosts - full));
    const double demand = crossing * rails * shape.links_per_host * port_speed.real();
    if (demand > 0) share = std::min(share, tier.level.up_speed.real() * tier.width * tier.level.up / demand);
  }
  return share;
}

}  // namespace

BisectionBounds bisection_bounds(const Fabric& fabric, const ClosShape& shape) {
  const std::uint32_t half = shape.hosts / 2;
  if (half == 0) return {};
  const BitRate port_speed = fabric.type(up_link(cable_of(EndpointId{0}))).speed;
  const double non_blocking = port_speed.gbps() * half * fabric.hosts().front().endpoints.size();
  // Hosts fill leaves and pods in order, so either end of that order is the half that splits the fewest.
  double upper = cut_gbps(fabric, {HostId{0}, HostId{half}});
  if (shape.hosts % 2 == 1) upper = std::min(upper, cut_gbps(fabric, {HostId{0}, HostId{half + 1}}));
  return {non_blocking * guaranteed_share(shape, port_speed), upper, non_blocking};
}

}  // namespace closim
