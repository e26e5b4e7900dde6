// The minimum cut between two sets of hosts, by Boost's push-relabel maximum flow.
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>

#include "base/assert.hpp"
#include "topology/bisection/bounds.hpp"
#include "topology/fabric/equivalent_switches.hpp"

namespace closim::inline bisection {
namespace {

using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;

struct Arc {
  std::int64_t capacity = 0;
  std::int64_t residual = 0;
  Traits::edge_descriptor reverse = {};
};

using FlowGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Arc>;

constexpr std::uint32_t source = 0;
constexpr std::uint32_t sink = 1;
constexpr double bits_per_unit = 1e3;

using Bundles = std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t>;

std::int64_t max_flow(std::uint32_t vertices, const Bundles& bundles) {
  FlowGraph graph(vertices);
  const auto add_arc = [&](std::uint32_t from, std::uint32_t to, std::int64_t capacity) {
    const auto forward = boost::add_edge(from, to, Arc{.capacity = capacity}, graph).first;
    const auto back = boost::add_edge(to, from, Arc{.reverse = forward}, graph).first;
    graph[forward].reverse = back;
  };
  for (const auto& [ends, capacity] : bundles) {
    add_arc(ends.first, ends.second, capacity);
    add_arc(ends.second, ends.first, capacity);
  }
  return boost::push_relabel_max_flow(graph, source, sink, boost::get(&Arc::capacity, graph),
                                      boost::get(&Arc::residual, graph), boost::get(&Arc::reverse, graph),
                                      boost::get(boost::vertex_index, graph));
}

}  // namespace

// Equivalent switches become one vertex first. By symmetry some minimum cut keeps them together, and the
// graph shrinks to about one vertex for each leaf.
double cut_gbps(const Fabric& fabric, const Health& health, std::span<const HostId> side) {
  IdVector<HostId, std::uint32_t> side_of(fabric.hosts().size(), sink);
  for (const HostId host : side) side_of[host] = source;
  const IdVector<NodeId, NodeId> equivalent = equivalent_switches(fabric, {&health});
  std::uint32_t vertices = 2;
  IdVector<NodeId, std::uint32_t> vertex(fabric.nodes().size());
  for (const NodeId id : fabric.nodes().ids()) {
    const HostId host = fabric.nodes()[id].host;
    CLOSIM_ASSERT(equivalent[id] <= id);
    if (host.valid()) {
      vertex[id] = side_of[host];
    } else if (equivalent[id] != id) {
      vertex[id] = vertex[equivalent[id]];
    } else {
      vertex[id] = vertices;
      ++vertices;
    }
  }
  Bundles bundles;
  auto bundle = bundles.end();
  for (const CableId cable : fabric.cables().ids()) {
    const LinkId link = up_link(cable);
    const std::pair ends{vertex[fabric.from(link)], vertex[fabric.to(link)]};
    if (fabric.is_nvlink(link) || ends.first == ends.second) continue;
    if (bundle == bundles.end() || bundle->first != ends) bundle = bundles.try_emplace(ends, 0).first;
    bundle->second += std::llround(health.bits_per_second(fabric, link) / bits_per_unit);
  }
  return static_cast<double>(max_flow(vertices, bundles)) * bits_per_unit / 1e9;
}

}  // namespace closim::inline bisection
