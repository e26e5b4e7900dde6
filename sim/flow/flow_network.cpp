#include "sim/flow/flow_network.hpp"

namespace closim::flow {

FlowNetwork::FlowNetwork(Network now, Limits limits, const std::optional<SprayDetail>& detail)
    : network(std::move(now)),
      edges(*network.router, network.spec, network.seed),
      capacities((limits == Limits::all_links ? fabric().links() : fabric().host_links()).size()) {
  const Router& router = *network.router;
  if (limits == Limits::all_links) {
    if (detail && ClosTrunks::suits(router) && !(network.health.perfect() && router.health().perfect())) {
      peaks.emplace(router, network.health, *detail);
    } else {
      pools.emplace(router, network.health);
    }
  }
  if (spreads_over_ports(network.spec) && ports_may_differ()) path_shares.emplace(router, network.health);
  for (const LinkId link : capacities.ids())
    capacities[pools ? pools->pool_of(link) : link] += capacity_of(link);
}

double FlowNetwork::capacity_of(LinkId link) const {
  const double efficiency = fabric().is_nvlink(link) ? transport().nvlink_efficiency(fabric(), link) : 1;
  return network.health.bits_per_second(fabric(), link) / 8 * efficiency;
}

std::vector<LinkId> FlowNetwork::change_to(const Network& changed) {
  std::vector<CableId> cables = network.health.differences(changed.health);
  if (changed.router != network.router)
    std::ranges::copy(network.router->health().differences(changed.router->health()),
                      std::back_inserter(cables));
  network.health = changed.health;
  network.router = changed.router;
  edges.set_router(*network.router);
  std::vector<LinkId> links;
  for (const CableId cable : cables) {
    for (const LinkId link : {up_link(cable), down_link(cable)}) {
      if (link.value < capacities.size()) capacities[links.emplace_back(link)] = capacity_of(link);
    }
  }
  return links;
}

}  // namespace closim::flow
