// In OpenSM, ties between equal ports depend on the internal order of its heaps and lists. On a small fabric
// that can change the busiest link's load by a third. So closim tries several orders and keeps the best.

#include "base/parallel.hpp"
#include "topology/routing/engine.hpp"

namespace closim::inline routing {
namespace {

constexpr std::uint64_t steps_to_spend = 1U << 26U;
constexpr std::uint64_t most_orders = 64;

// The tables must hold no forwarding loop.
std::uint64_t most_pairs_on_a_link(const Subnet& subnet, const ForwardingTables& tables) {
  struct Link {
    SwitchId to;
    std::uint64_t pairs = 0;
  };
  IdVector<SwitchId, std::vector<Link>> links;
  for (const Subnet::Switch& each : subnet.switches) {
    links.emplace_back(each.slots);
    for (const Subnet::Isl& isl : each.isls) links.back()[isl.slot].to = isl.peer;
  }
  const std::vector<SwitchId> leaves = subnet.by_adapter_count();
  std::uint64_t most = 0;
  for (const SwitchId source : leaves) {
    for (const SwitchId leaf : leaves) {
      for (const Subnet::Adapter& adapter : subnet.switches[leaf].adapters) {
        for (SwitchId at = source; at != leaf && tables.get(at, adapter.lid) != no_slot;) {
          Link& link = links[at][tables.get(at, adapter.lid)];
          link.pairs += subnet.switches[source].adapters.size();
          most = std::max(most, link.pairs);
          at = link.to;
        }
      }
    }
  }
  return most;
}

}  // namespace

ForwardingTables best_of_tie_orders(const Subnet& subnet,
                                    const std::function<ForwardingTables(std::uint32_t)>& route) {
  std::uint64_t steps = 1;
  for (const Subnet::Switch& each : subnet.switches) steps += (each.isls.size() + 1) * subnet.lids;
  if (steps_to_spend / steps < 2) return route(0);
  std::vector<std::optional<ForwardingTables>> tables(std::min(steps_to_spend / steps, most_orders));
  std::vector<std::uint64_t> loads(tables.size());
  parallel_for(size32(tables), [&](std::uint32_t order) {
    const ForwardingTables& own = tables[order].emplace(route(order));
    loads[order] = most_pairs_on_a_link(subnet, own);
  });
  return std::move(*tables[static_cast<std::size_t>(std::ranges::min_element(loads) - loads.begin())]);
}

}  // namespace closim::inline routing
