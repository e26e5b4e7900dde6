#include "topology/import/switch_layout.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <set>

namespace closim::inline imports {
namespace {

using Places = IdVector<DumpNodeId, SwitchPlace>;
using Sets = boost::disjoint_sets_with_storage<>;

constexpr std::uint8_t highest_tier = 250;

struct Neighborhood {
  std::set<DumpNodeId> switches;
  std::uint32_t hosts = 0;
};
using Graph = IdVector<DumpNodeId, Neighborhood>;

Graph graph_of(const Dump& dump) {
  Graph graph(dump.nodes.size());
  for (const Dump::Cable& cable : dump.cables) {
    for (std::size_t side = 0; side < 2; ++side) {
      const DumpNodeId near = cable.end.at(side).node;
      const DumpNodeId far = cable.end.at(1 - side).node;
      if (!dump.nodes[near].is_switch || near == far) continue;
      if (dump.nodes[far].is_switch) {
        graph[near].switches.insert(far);
      } else if (!is_aggregation_node(dump.nodes[far].description)) {
        ++graph[near].hosts;
      }
    }
  }
  return graph;
}

bool has_hosts(const Graph& graph, DumpNodeId id) { return graph[id].hosts > 0; }

// A leaf has hosts. But some sites cable a server or two to a spine, so a switch is no leaf if two of its
// neighbors have over twice its hosts.
bool is_leaf(const Graph& graph, DumpNodeId id) {
  const auto larger_neighbors = std::ranges::count_if(
      graph[id].switches, [&](DumpNodeId peer) { return graph[peer].hosts > 2 * graph[id].hosts; });
  return has_hosts(graph, id) && larger_neighbors < 2;
}

// A switch's tier is its distance from the nearest leaf. Returns the switches that a leaf reaches, lowest
// first.
std::vector<DumpNodeId> assign_tiers(const Graph& graph, bool (*is_lowest)(const Graph&, DumpNodeId),
                                     Places& places) {
  std::vector<DumpNodeId> order;
  IdVector<DumpNodeId, std::uint8_t> reached(graph.size());
  for (const DumpNodeId id : graph.ids()) {
    reached[id] = is_lowest(graph, id) ? 1 : 0;
    if (reached[id] != 0) order.push_back(id);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const DumpNodeId peer : graph[order[next]].switches) {
      if (std::exchange(reached[peer], 1) != 0) continue;
      places[peer].tier =
          static_cast<std::uint8_t>(std::min<int>(places[order[next]].tier + 1, highest_tier));
      order.push_back(peer);
    }
  }
  return order;
}

void assign_blocks(const Graph& graph, const std::vector<DumpNodeId>& bottom_up, Places& places) {
  Sets blocks(graph.size());
  std::map<std::size_t, DumpNodeId> first_above;  // by block
  for (const DumpNodeId id : bottom_up) {
    for (const DumpNodeId peer : graph[id].switches) {
      if (places[peer].tier >= places[id].tier) continue;
      blocks.union_set(
          std::size_t{id.value},
          std::size_t{
              first_above.try_emplace(blocks.find_set(std::size_t{peer.value}), id).first->second.value});
    }
  }
  for (const DumpNodeId id : graph.ids())
    places[id].block = static_cast<std::uint32_t>(blocks.find_set(std::size_t{id.value}));
}

// A leaf with no hosts, or a pod of such leaves, is as far from the hosts as a top switch. Unlike one, it
// joins no two blocks, so it is moved to the tier below its neighbors.
void lower_hostless_switches(const Graph& graph, std::vector<DumpNodeId>& bottom_up, Places& places) {
  const Places distances = places;
  for (const DumpNodeId id : bottom_up) {
    std::set<std::uint32_t> blocks;
    std::uint8_t lowest = highest_tier;
    for (const DumpNodeId peer : graph[id].switches) {
      if (distances[peer].tier >= distances[id].tier) continue;
      if (places[peer].tier == distances[peer].tier) blocks.insert(distances[peer].block);
      lowest = std::min(lowest, places[peer].tier);
    }
    if (distances[id].tier >= 2 && blocks.size() < 2)
      places[id].tier = static_cast<std::uint8_t>(std::max(lowest - 1, 0));
  }
  std::ranges::stable_sort(bottom_up, {}, [&](DumpNodeId id) { return places[id].tier; });
}

void assign_planes(const Dump& dump, const Graph& graph, Places& places) {
  Sets subnets(graph.size());
  for (const DumpNodeId id : graph.ids()) {
    for (const DumpNodeId peer : graph[id].switches)
      subnets.union_set(std::size_t{id.value}, std::size_t{peer.value});
  }
  std::vector<std::size_t> order;
  std::map<std::size_t, std::uint32_t> hosts;
  for (const DumpNodeId id : graph.ids()) {
    if (!dump.nodes[id].is_switch) continue;
    const auto [entry, is_new] = hosts.try_emplace(subnets.find_set(std::size_t{id.value}));
    if (is_new) order.push_back(entry->first);
    entry->second += graph[id].hosts;
  }
  std::ranges::stable_sort(order, std::greater<>(), [&](std::size_t subnet) { return hosts[subnet]; });
  std::map<std::size_t, std::uint16_t> plane_of;
  for (const std::size_t subnet : order)
    plane_of.try_emplace(subnet, static_cast<std::uint16_t>(plane_of.size()));
  for (const DumpNodeId id : graph.ids()) {
    if (dump.nodes[id].is_switch) places[id].plane = plane_of[subnets.find_set(std::size_t{id.value})];
  }
}

}  // namespace

Places lay_out_switches(const Dump& dump) {
  const Graph graph = graph_of(dump);
  Places places(dump.nodes.size());
  // A design has no stray servers or unfinished pods to guess at.
  std::vector<DumpNodeId> bottom_up = assign_tiers(graph, dump.from_graph ? has_hosts : is_leaf, places);
  assign_blocks(graph, bottom_up, places);
  if (!dump.from_graph) {
    lower_hostless_switches(graph, bottom_up, places);
    assign_blocks(graph, bottom_up, places);
  }
  assign_planes(dump, graph, places);
  return places;
}

}  // namespace closim::inline imports
