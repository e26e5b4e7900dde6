// The `dfsssp` engine (Domke, Hoefler and Nagel, 2011), after dfsssp_remove_deadlocks in OpenSM's
// osm_ucast_dfsssp.c: moves sssp's routes to the next virtual lane until no lane has a credit loop.

#include "topology/routing/dependencies.hpp"
#include "topology/routing/engine.hpp"

namespace closim::inline routing {
namespace {

// From all the adapters of one switch to one LID.
struct Route {
  SwitchId source;
  Lid lid;
};

// Breaks each cycle at its least used turn. Returns the routes that took those turns.
std::vector<Route> break_cycles(const EngineInput& input, const ForwardingTables& tables,
                                const std::vector<Route>& routes) {
  const Fabric& fabric = input.fabric;
  const Subnet& subnet = input.subnet;
  const IdVector<NodeId, SwitchId> switch_of = number_switches(fabric, {&subnet, 1});
  Dependencies graph(fabric);
  const auto senders = [&](const Route& route) { return size32(subnet.switches[route.source].adapters); };
  const auto for_each_turn = [&](const Route& route, const auto& visit) {
    input.cancel.check();
    LinkId in;
    for (SwitchId at = route.source; tables.get(at, route.lid) != no_slot;) {
      const LinkId out = fabric.links_from(subnet.switches[at].node)[tables.get(at, route.lid)];
      at = switch_of[fabric.to(out)];
      if (!at.valid()) return;
      if (in.valid()) visit(graph.turn(in, out));
      in = out;
    }
  };
  for (const Route& route : routes)
    for_each_turn(route, [&](std::size_t turn) { graph.routes(turn) += senders(route); });
  std::vector<LinkId> cycle = graph.next_cycle();
  if (cycle.empty()) return {};

  std::unordered_map<std::size_t, std::vector<std::uint32_t>> routes_through;
  for (std::uint32_t i = 0; i < routes.size(); ++i)
    for_each_turn(routes[i], [&](std::size_t turn) { routes_through[turn].push_back(i); });
  std::vector<bool> is_moved(routes.size());
  std::vector<Route> moved;
  for (; !cycle.empty(); cycle = graph.next_cycle()) {
    std::size_t least_used = graph.turn(cycle.back(), cycle.front());
    for (std::size_t i = 1; i < cycle.size(); ++i) {
      if (const std::size_t turn = graph.turn(cycle[i - 1], cycle[i]);
          graph.routes(turn) < graph.routes(least_used))
        least_used = turn;
    }
    CLOSIM_ASSERT(graph.routes(least_used) > 0);
    for (const std::uint32_t i : routes_through[least_used]) {
      if (is_moved[i]) continue;
      is_moved[i] = true;
      moved.push_back(routes[i]);
      for_each_turn(routes[i], [&](std::size_t turn) { graph.routes(turn) -= senders(routes[i]); });
    }
  }
  return moved;
}

std::vector<Route> all_routes(const Subnet& subnet) {
  const std::vector<SwitchId> leaves = subnet.by_adapter_count();
  std::vector<Route> routes;
  for (const SwitchId source : leaves) {
    for (const SwitchId leaf : leaves) {
      for (const Subnet::Adapter& adapter : subnet.switches[leaf].adapters) {
        for (std::uint32_t offset = 0; offset < subnet.lids_per_port(); ++offset)
          routes.push_back({source, adapter.lid + offset});
      }
    }
  }
  return routes;
}

}  // namespace

EngineResult route_dfsssp(const EngineInput& input) {
  const Subnet& subnet = input.subnet;
  EngineOutput output = std::get<EngineOutput>(route_sssp(input));
  Lanes& lanes = output.lanes;
  for (std::vector<Route> routes = break_cycles(input, output.tables, all_routes(subnet)); !routes.empty();
       routes = break_cycles(input, output.tables, routes)) {
    if (lanes.count == input.spec.virtual_lanes)
      return fmt::format("its routes need more than the {} virtual lanes that there are", lanes.count);
    lanes.of.resize(subnet.switches.size(), std::vector<std::uint8_t>(subnet.lids + 1));
    for (const Route& route : routes)
      lanes.of[route.source][route.lid.value] = static_cast<std::uint8_t>(lanes.count);
    ++lanes.count;
  }
  return output;
}

}  // namespace closim::inline routing
