#include "topology/bisection/all_to_all.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "topology/routing/ranks.hpp"

namespace closim::inline bisection {
namespace {

// Each host sends one unit to each other. It spreads its traffic over its ports, and each switch spreads it
// over the links on shortest paths, by their capacity.
class PlaneAllToAll {
 public:
  PlaneAllToAll(const Fabric& fabric, const Health& health, const Subnet& subnet)
      : fabric_(fabric),
        health_(health),
        subnet_(subnet),
        hosts_at_(subnet.switches.size()),
        loads_(fabric.links().size()) {
    for (const bool summing : {true, false}) {
      for (const SwitchId id : subnet.switches.ids()) {
        for (const Subnet::Adapter& adapter : subnet.switches[id].adapters) {
          const HostId host = fabric.nodes()[fabric.adapter_of(adapter.endpoint)].host;
          if (!host.valid()) continue;
          const double capacity = health.bits_per_second(fabric, link_at(id, adapter.slot));
          summing ? host_capacity_[host] += capacity : hosts_at_[id] += capacity / host_capacity_[host];
        }
      }
    }
  }

  double gbps() {
    // Hosts that lack a port in this plane may all fall in one half.
    const auto attached = static_cast<double>(host_capacity_.size());
    const std::size_t half = fabric_.hosts().size() / 2;
    const double smaller = static_cast<double>(half) - (size32(fabric_.hosts()) - attached);
    if (smaller <= 0) return 0;
    for (const SwitchId target : subnet_.switches.ids()) {
      if (hosts_at_[target] > 0 && !send_to(target)) return 0;
    }
    double rate = std::numeric_limits<double>::infinity();
    for (const auto& [host, capacity] : host_capacity_) rate = std::min(rate, capacity / (attached - 1));
    for (const LinkId link : fabric_.links()) {
      if (loads_[link] > 0) rate = std::min(rate, health_.bits_per_second(fabric_, link) / loads_[link]);
    }
    return rate * smaller * (attached - smaller) / 1e9;
  }

 private:
  [[nodiscard]] LinkId link_at(SwitchId at, Slot slot) const {
    return fabric_.links_from(subnet_.switches[at].node)[slot];
  }

  // Adds the load of all traffic to the hosts of `target`. Returns false if some host cannot reach it.
  bool send_to(SwitchId target) {
    const Ranks hops = rank_from(subnet_, {&target, 1});
    std::vector<SwitchId> order = hops.ids().list();
    std::ranges::stable_sort(order, std::greater<>(), [&](SwitchId id) { return hops[id]; });
    IdVector<SwitchId, double> traffic_at = hosts_at_;
    for (const SwitchId at : order) {
      if (traffic_at[at] == 0) continue;
      if (hops[at] == unranked) return false;
      const auto capacity_toward = [&](const Subnet::Trunk& trunk) {
        return hops[trunk.peer] < hops[at] ? health_.bits_per_second(fabric_, link_at(at, trunk.slot)) : 0;
      };
      double total = 0;
      for (const Subnet::Trunk& trunk : subnet_.switches[at].trunks) total += capacity_toward(trunk);
      if (total == 0) continue;
      for (const Subnet::Trunk& trunk : subnet_.switches[at].trunks) {
        const double part = traffic_at[at] * capacity_toward(trunk) / total;
        traffic_at[trunk.peer] += part;
        loads_[link_at(at, trunk.slot)] += part * hosts_at_[target];
      }
    }
    return true;
  }

  const Fabric& fabric_;
  const Health& health_;
  const Subnet& subnet_;
  std::map<HostId, double> host_capacity_;
  IdVector<SwitchId, double> hosts_at_;  // counting each by the share of its capacity that is there
  IdVector<LinkId, double> loads_;
};

}  // namespace

double all_to_all_gbps(const Fabric& fabric, const Health& health) {
  double sum = 0;
  for (const Subnet& subnet : discover_subnets(fabric, health))
    sum += PlaneAllToAll(fabric, health, subnet).gbps();
  return sum;
}

}  // namespace closim::inline bisection
