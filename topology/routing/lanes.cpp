#include "topology/routing/lanes.hpp"

#include <algorithm>
#include <unordered_map>

#include "topology/routing/dependencies.hpp"

namespace closim::inline routing {
namespace {

// From all the adapters of one switch to one LID.
struct Route {
  SwitchId source;
  Lid lid;
};

class CycleBreaker {
 public:
  CycleBreaker(const Fabric& fabric, const Subnet& subnet, const ForwardingTables& tables,
               const CancelFlag& cancel)
      : fabric_(fabric),
        subnet_(subnet),
        tables_(tables),
        cancel_(cancel),
        switch_of_(fabric.nodes().size()) {
    number_switches(subnet, switch_of_);
  }

  // Breaks each cycle at its least used turn. Returns the routes that took those turns.
  [[nodiscard]] std::vector<Route> break_cycles(const std::vector<Route>& routes) const {
    Dependencies graph(fabric_);
    for (const Route& route : routes)
      for_each_turn(route, graph, [&](std::size_t turn) { graph.routes(turn) += senders(route); });
    std::vector<LinkId> cycle = graph.next_cycle();
    if (cycle.empty()) return {};

    std::unordered_map<std::size_t, std::vector<std::uint32_t>> routes_through;
    for (std::uint32_t i = 0; i < routes.size(); ++i)
      for_each_turn(routes[i], graph, [&](std::size_t turn) { routes_through[turn].push_back(i); });
    std::vector<bool> is_moved(routes.size());
    std::vector<Route> moved;
    for (; !cycle.empty(); cycle = graph.next_cycle()) {
      std::size_t least_used = graph.turn(cycle.back(), cycle.front());
      for (std::size_t i = 1; i < cycle.size(); ++i) {
        if (const std::size_t turn = graph.turn(cycle[i - 1], cycle[i]);
            graph.routes(turn) < graph.routes(least_used))
          least_used = turn;
      }
      for (const std::uint32_t i : routes_through[least_used]) {
        if (is_moved[i]) continue;
        is_moved[i] = true;
        moved.push_back(routes[i]);
        for_each_turn(routes[i], graph, [&](std::size_t turn) { graph.routes(turn) -= senders(routes[i]); });
      }
    }
    return moved;
  }

 private:
  [[nodiscard]] std::uint32_t senders(const Route& route) const {
    return size32(subnet_.switches[route.source].adapters);
  }

  template <class Visit>
  void for_each_turn(const Route& route, const Dependencies& graph, const Visit& visit) const {
    cancel_.check();
    LinkId in;
    for (SwitchId at = route.source; tables_.get(at, route.lid) != no_slot;) {
      const LinkId out = fabric_.links_from(subnet_.switches[at].node)[tables_.get(at, route.lid)];
      at = switch_of_[fabric_.to(out)];
      if (!at.valid()) return;
      if (in.valid()) visit(graph.turn(in, out));
      in = out;
    }
  }

  const Fabric& fabric_;
  const Subnet& subnet_;
  const ForwardingTables& tables_;
  const CancelFlag& cancel_;
  IdVector<NodeId, SwitchId> switch_of_;
};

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

std::optional<Lanes> assign_lanes(const Fabric& fabric, const Subnet& subnet, const ForwardingTables& tables,
                                  std::uint32_t most, const CancelFlag& cancel) {
  const CycleBreaker breaker(fabric, subnet, tables, cancel);
  Lanes lanes;
  for (std::vector<Route> routes = breaker.break_cycles(all_routes(subnet)); !routes.empty();
       routes = breaker.break_cycles(routes)) {
    if (lanes.count == most) return std::nullopt;
    lanes.of.resize(subnet.switches.size(), std::vector<std::uint8_t>(subnet.lids + 1));
    for (const Route& route : routes)
      lanes.of[route.source][route.lid.value] = static_cast<std::uint8_t>(lanes.count);
    ++lanes.count;
  }
  return lanes;
}

}  // namespace closim::inline routing
