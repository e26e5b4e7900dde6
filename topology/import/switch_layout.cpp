// Infers each switch's tier, plane (subnet) and block from the cabling in a dump.
#include "topology/import/inventory.hpp"

#include <boost/pending/disjoint_sets.hpp>

namespace closim::inline imports {
namespace {

using Places = IdVector<DumpNodeId, SwitchPlace>;
using Sets = boost::disjoint_sets_with_storage<>;

constexpr std::uint8_t highest_tier = 250;

struct Neighbors {
  std::set<DumpNodeId> switches;
  std::uint32_t hosts = 0;
};
using Adjacency = IdVector<DumpNodeId, Neighbors>;

Adjacency adjacency_of(const Dump& dump) {
  Adjacency graph(dump.nodes.size());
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

// A leaf has hosts. But some sites cable a server or two to a spine, so a switch is no leaf if two of its
// neighbors have over twice its hosts. A design has no such stray servers.
bool is_leaf(const Adjacency& graph, DumpNodeId id, bool is_design) {
  if (graph[id].hosts == 0 || is_design) return graph[id].hosts > 0;
  const auto larger_neighbors = std::ranges::count_if(
      graph[id].switches, [&](DumpNodeId peer) { return graph[peer].hosts > 2 * graph[id].hosts; });
  return larger_neighbors < 2;
}

// A switch's tier is its distance from the nearest leaf. Returns the switches that a leaf reaches, lowest
// first.
std::vector<DumpNodeId> assign_tiers(const Adjacency& graph, bool is_design, Places& places) {
  std::vector<DumpNodeId> order;
  IdVector<DumpNodeId, std::uint8_t> reached(graph.size());
  for (const DumpNodeId id : graph.ids()) {
    reached[id] = is_leaf(graph, id, is_design) ? 1 : 0;
    if (reached[id] != 0) order.push_back(id);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const DumpNodeId peer : graph[order[next]].switches) {
      if (reached[peer] != 0) continue;
      reached[peer] = 1;
      places[peer].tier =
          static_cast<std::uint8_t>(std::min<int>(places[order[next]].tier + 1, highest_tier));
      order.push_back(peer);
    }
  }
  return order;
}

void assign_blocks(const Adjacency& graph, const std::vector<DumpNodeId>& bottom_up, Places& places) {
  Sets blocks(graph.size());
  std::map<std::size_t, DumpNodeId> first_above;  // by block
  for (const DumpNodeId id : bottom_up) {
    for (const DumpNodeId peer : graph[id].switches) {
      if (places[peer].tier >= places[id].tier) continue;
      const auto first = first_above.try_emplace(blocks.find_set(peer.value), id).first;
      blocks.union_set(id.value, first->second.value);
    }
  }
  for (const DumpNodeId id : graph.ids()) places[id].block = blocks.find_set(id.value);
}

// A leaf with no hosts, or a pod of such leaves, is as far from the hosts as a top switch. Unlike one, it
// joins no two blocks, so it is moved to the tier below its neighbors.
void lower_hostless_switches(const Adjacency& graph, std::vector<DumpNodeId>& bottom_up, Places& places) {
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

void assign_planes(const Dump& dump, const Adjacency& graph, Places& places) {
  Sets subnets(graph.size());
  std::vector<DumpNodeId> switches = graph.ids().list();
  std::erase_if(switches, [&](DumpNodeId id) { return !dump.nodes[id].is_switch; });
  for (const DumpNodeId id : switches) {
    for (const DumpNodeId peer : graph[id].switches) subnets.union_set(id.value, peer.value);
  }
  std::vector<std::uint32_t> hosts(graph.size());  // by subnet
  for (const DumpNodeId id : switches) hosts[subnets.find_set(id.value)] += graph[id].hosts;
  std::ranges::stable_sort(switches, std::greater<>(),
                           [&](DumpNodeId id) { return hosts[subnets.find_set(id.value)]; });
  std::map<std::uint32_t, std::size_t> plane_of;
  for (const DumpNodeId id : switches) {
    const auto entry = plane_of.try_emplace(subnets.find_set(id.value), plane_of.size()).first;
    places[id].plane = static_cast<std::uint16_t>(entry->second);
  }
}

}  // namespace

Places lay_out_switches(const Dump& dump) {
  const Adjacency graph = adjacency_of(dump);
  Places places(dump.nodes.size());
  std::vector<DumpNodeId> bottom_up = assign_tiers(graph, dump.from_graph, places);
  assign_blocks(graph, bottom_up, places);
  // A design has no unfinished pods to guess at.
  if (!dump.from_graph) {
    lower_hostless_switches(graph, bottom_up, places);
    assign_blocks(graph, bottom_up, places);
  }
  assign_planes(dump, graph, places);
  return places;
}

}  // namespace closim::inline imports
