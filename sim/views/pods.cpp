#include "sim/views/pods.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <map>

namespace closim {

void Pod::add(const Pod& next) {
  hosts.insert(hosts.end(), next.hosts.begin(), next.hosts.end());
  for (std::size_t tier = 0; tier < switches.size(); ++tier)
    switches[tier].insert(switches[tier].end(), next.switches[tier].begin(), next.switches[tier].end());
}

Pod arrange_fabric(const Fabric& fabric, std::span<const HostId> order) {
  Pod whole{{order.begin(), order.end()}, std::vector<std::vector<NodeId>>(fabric.tiers())};
  constexpr double unplaced = 1e18;
  IdVector<NodeId, double> middle(fabric.nodes().size(), unplaced);
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    for (const EndpointId port : fabric.hosts()[order[place]].endpoints)
      middle[fabric.adapter_of(port)] = place;
  }
  for (const NodeId id : fabric.nodes().ids()) {
    if (fabric.is_switch(id)) whole.switches[fabric.nodes()[id].tier].push_back(id);
  }
  for (std::vector<NodeId>& tier : whole.switches) {
    for (const NodeId id : tier) {
      double sum = 0;
      int below = 0;
      for (const LinkId link : fabric.links_from(id)) {
        const NodeId peer = fabric.to(link);
        if (middle[peer] == unplaced ||
            (fabric.is_switch(peer) && fabric.nodes()[peer].tier >= fabric.nodes()[id].tier))
          continue;
        sum += middle[peer];
        ++below;
      }
      if (below > 0) middle[id] = std::round(sum / below);
    }
    std::ranges::stable_sort(tier, {}, [&](NodeId id) { return middle[id]; });
  }
  return whole;
}

std::vector<Pod> switches_by_site(const Fabric& fabric, const Pod& whole) {
  std::vector<Pod> sites(fabric.sites(), {{}, std::vector<std::vector<NodeId>>(fabric.tiers())});
  for (std::size_t tier = 0; tier < whole.switches.size(); ++tier) {
    for (const NodeId id : whole.switches[tier])
      sites[fabric.nodes()[id].site.value].switches[tier].push_back(id);
  }
  return sites;
}

std::vector<Pod> split_into_pods(const Fabric& fabric, const Pod& whole) {
  const int tiers = fabric.tiers() > 2 ? 2 : 1;
  boost::disjoint_sets_with_storage<> sets(fabric.nodes().size());
  for (const CableId id : fabric.cables().ids()) {
    const LinkId link = up_link(id);
    if (!fabric.is_nvlink(link) && fabric.type(link).tier < tiers)
      sets.union_set(std::size_t{fabric.from(link).value}, std::size_t{fabric.to(link).value});
  }
  const auto set_of = [&](EndpointId port) { return sets.find_set(std::size_t{fabric.leaf_of(port).value}); };
  for (const Host& host : fabric.hosts()) {
    for (const EndpointId port : host.endpoints) sets.union_set(set_of(host.endpoints.first), set_of(port));
  }

  std::vector<Pod> pods;
  std::map<std::size_t, std::size_t> pod_of;
  for (const HostId host : whole.hosts) {
    const auto [entry, is_new] =
        pod_of.try_emplace(set_of(fabric.hosts()[host].endpoints.first), pods.size());
    if (is_new) pods.push_back({{}, std::vector<std::vector<NodeId>>(static_cast<std::size_t>(tiers))});
    pods[entry->second].hosts.push_back(host);
  }
  // A switch that reaches no host stands with the last pod.
  for (std::size_t tier = 0; tier < pods[0].switches.size(); ++tier) {
    for (const NodeId id : whole.switches[tier])
      pods[pod_of.try_emplace(sets.find_set(std::size_t{id.value}), pods.size() - 1).first->second]
          .switches[tier]
          .push_back(id);
  }
  return pods;
}

}  // namespace closim
