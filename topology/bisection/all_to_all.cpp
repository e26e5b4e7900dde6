// A lower bound on the bisection of any fabric. If every pair of its N hosts can exchange traffic at rate d
// at once, then every split into halves carries at least d x floor(N/2) x ceil(N/2).

#include "topology/bisection/bounds.hpp"
#include "topology/routing/distances.hpp"

namespace closim::inline bisection {
namespace {

// Adds the load of all traffic to the hosts of `target`. Returns false if some host cannot reach it.
bool send_to(const Fabric& fabric, const Health& health, const Subnet& subnet, SwitchId target,
             const IdVector<SwitchId, double>& hosts_at, IdVector<LinkId, double>& loads) {
  const SwitchRanks hops = rank_from(subnet, {&target, 1});
  std::vector<SwitchId> order = hops.ids().list();
  std::ranges::stable_sort(order, std::greater<>(), [&](SwitchId id) { return hops[id]; });
  IdVector<SwitchId, double> traffic_at = hosts_at;
  for (const SwitchId at : order) {
    if (traffic_at[at] == 0) continue;
    if (hops[at] == unranked) return false;
    const std::span<const LinkId> links = fabric.links_from(subnet.switches[at].node);
    const auto capacity_toward = [&](const Subnet::Isl& isl) {
      return hops[isl.peer] < hops[at] ? health.bits_per_second(fabric, links[isl.slot]) : 0;
    };
    double total = 0;
    for (const Subnet::Isl& isl : subnet.switches[at].isls) total += capacity_toward(isl);
    if (total == 0) continue;
    for (const Subnet::Isl& isl : subnet.switches[at].isls) {
      const double part = traffic_at[at] * capacity_toward(isl) / total;
      traffic_at[isl.peer] += part;
      loads[links[isl.slot]] += part * hosts_at[target];
    }
  }
  return true;
}

// Each host sends one unit to each other. It spreads its traffic over its ports, and each switch spreads it
// over the links on shortest paths, by their capacity.
double plane_gbps(const Fabric& fabric, const Health& health, const Subnet& subnet) {
  const auto for_each_host_port = [&](const auto& visit) {
    for (const SwitchId id : subnet.switches.ids()) {
      for (const Subnet::Adapter& adapter : subnet.switches[id].adapters) {
        const HostId host = fabric.nodes()[fabric.adapter_of(adapter.endpoint)].host;
        if (host.valid()) visit(id, host, health.bits_per_second(fabric, down_link(adapter.endpoint)));
      }
    }
  };
  std::map<HostId, double> host_capacity;
  for_each_host_port([&](SwitchId /*at*/, HostId host, double port) { host_capacity[host] += port; });
  // Counting each by the share of its capacity that is there.
  IdVector<SwitchId, double> hosts_at(subnet.switches.size());
  for_each_host_port(
      [&](SwitchId at, HostId host, double port) { hosts_at[at] += port / host_capacity[host]; });
  // Hosts that lack a port in this plane may all fall in one half.
  const auto attached = static_cast<double>(host_capacity.size());
  const std::size_t half = fabric.hosts().size() / 2;
  const double smaller = static_cast<double>(half) - (size32(fabric.hosts()) - attached);
  if (smaller <= 0) return 0;
  IdVector<LinkId, double> loads(fabric.links().size());
  for (const SwitchId target : subnet.switches.ids()) {
    if (hosts_at[target] > 0 && !send_to(fabric, health, subnet, target, hosts_at, loads)) return 0;
  }
  double rate = std::numeric_limits<double>::infinity();
  for (const auto& [host, capacity] : host_capacity) rate = std::min(rate, capacity / (attached - 1));
  for (const LinkId link : fabric.links()) {
    if (loads[link] > 0) rate = std::min(rate, health.bits_per_second(fabric, link) / loads[link]);
  }
  return rate * smaller * (attached - smaller) / 1e9;
}

}  // namespace

double all_to_all_gbps(const Fabric& fabric, const Health& health) {
  double sum = 0;
  for (const Subnet& subnet : discover_subnets(fabric, health)) sum += plane_gbps(fabric, health, subnet);
  return sum;
}

}  // namespace closim::inline bisection
