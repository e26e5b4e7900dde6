#include "sim/operations/fabric_state.hpp"

namespace closim::inline operations {
namespace {

// Deeper fabrics are followed up to this tier only.
constexpr std::uint32_t most_tiers_followed = 64;

// A loss of 1 cuts its GPU or switch off, so no job runs on it.
void replace_loss(std::multiset<double>& losses, double& kept, double loss) {
  if (kept > 0) losses.erase(losses.find(kept));
  kept = loss < 1 ? loss : 0;
  if (kept > 0) losses.insert(kept);
}

}  // namespace

FabricState::FabricState(const Cluster& cluster, const Parts& parts, const FabricUse& use)
    : fabric_(cluster.fabric()),
      parts_(parts),
      use_(use),
      host_outages_(fabric_.hosts().size()),
      cable_outages_(fabric_.cables().size()),
      switches_(fabric_.switch_count(), {std::vector<int>(std::min(fabric_.tiers(), most_tiers_followed))}),
      host_losses_(fabric_.hosts().size()) {
  for (const CableId cable : fabric_.switch_cables()) {
    if (use.loaded[cable.value]) ++switches_[fabric_.cables()[cable].end[0]].loaded_uplinks;
  }
  // From the top down, since a switch's ways up follow from those of the switches above it.
  for (int tier = static_cast<int>(fabric_.tiers()) - 2; tier >= 0; --tier) {
    for (const CableId cable : fabric_.switch_cables()) {
      const auto [lower, upper] = fabric_.cables()[cable].end;
      if (fabric_.nodes()[lower].tier != tier || !climbs(cable)) continue;
      std::vector<int>& ways = switches_[lower].ways_up;
      for (std::size_t to = 0; to < ways.size(); ++to) ways[to] += leads_to(upper, to) ? 1 : 0;
    }
  }
  const Health health = cluster.faults().health_at(Time{});
  std::vector<HostId> ignored;
  for (const CableId cable : health.differences({})) {
    if (health.share(cable) == 0 && !fabric_.is_nvlink(up_link(cable))) change_cable(cable, 1, ignored);
  }
  cables_down_.clear();
  identity_ = 0;
}

bool FabricState::climbs(CableId cable) const {
  return !fabric_.is_host_link(up_link(cable)) && !fabric_.is_lateral(fabric_.cables()[cable]);
}

bool FabricState::leads_to(NodeId node, std::size_t tier) const {
  return fabric_.nodes()[node].tier == tier || switches_[node].ways_up[tier] > 0;
}

bool FabricState::reaches(GpuId gpu, int tier) const {
  if (tier == FabricUse::no_fabric) return true;
  const std::uint64_t needed = ~std::uint64_t{0} >> (63 - std::min(tier, 63));
  for (const EndpointId port : fabric_.gpus()[gpu].endpoints) {
    if (cable_outages_[cable_of(port)] == 0 && (switches_[fabric_.leaf_of(port)].tiers_lost & needed) == 0)
      return true;
  }
  return false;
}

double FabricState::loss_from(Part part) const {
  std::map<NodeId, double> losses;
  double worst = 0;
  for (const CableId cable : parts_.cables_of(part)) {
    if (!use_.loaded[cable.value]) continue;
    const NodeId lower = fabric_.cables()[cable].end[0];
    const double links =
        fabric_.is_switch(lower) ? switches_[lower].loaded_uplinks : fabric_.port_count(lower);
    double& loss = losses[lower];
    loss += 1 / links;
    worst = std::max(worst, loss);
  }
  return worst;
}

std::vector<HostId> FabricState::change(Part part, int outages) {
  if (part.kind == PartKind::host) {
    host_outages_[HostId{part.index}] += outages;
    return {HostId{part.index}};
  }
  std::vector<HostId> hosts;
  for (const CableId cable : parts_.cables_of(part)) change_cable(cable, outages, hosts);
  std::ranges::sort(hosts);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  for (const HostId host : hosts) measure_ports(host);
  return hosts;
}

void FabricState::change_cable(CableId cable, int outages, std::vector<HostId>& hosts) {
  const bool was_down = cable_outages_[cable] > 0;
  cable_outages_[cable] += outages;
  CLOSIM_ASSERT(cable_outages_[cable] >= 0);
  if (was_down == (cable_outages_[cable] > 0)) return;
  if (was_down) {
    cables_down_.erase(cable);
  } else {
    cables_down_.insert(cable);
  }
  identity_ ^= hash(0, cable.value);
  const auto [lower, upper] = fabric_.cables()[cable].end;
  if (!fabric_.is_switch(lower)) {
    if (fabric_.nodes()[lower].host.valid()) hosts.push_back(fabric_.nodes()[lower].host);
    return;
  }
  Switch& below = switches_[lower];
  if (use_.loaded[cable.value]) {
    below.loaded_uplinks_down += outages;
    replace_loss(uplink_losses_, below.loss, 1.0 * below.loaded_uplinks_down / below.loaded_uplinks);
  }
  for (std::size_t tier = 0; climbs(cable) && tier < below.ways_up.size(); ++tier) {
    if (leads_to(upper, tier)) change_ways_up(lower, tier, -outages, hosts);
  }
}

// A switch that loses its last way up to a tier, or regains a first, passes that on to all below it.
void FabricState::change_ways_up(NodeId node, std::size_t tier, int ways, std::vector<HostId>& hosts) {
  const bool led = leads_to(node, tier);
  switches_[node].ways_up[tier] += ways;
  if (led == leads_to(node, tier)) return;
  switches_[node].tiers_lost ^= std::uint64_t{1} << tier;
  for (const LinkId link : fabric_.links_from(node)) {
    const CableId cable = cable_of(link);
    if (link != down_link(cable) || cable_outages_[cable] > 0) continue;
    if (climbs(cable)) change_ways_up(fabric_.to(link), tier, ways, hosts);
    if (const HostId host = fabric_.nodes()[fabric_.to(link)].host; host.valid()) hosts.push_back(host);
  }
}

void FabricState::measure_ports(HostId host) {
  if (use_.on_host[host].empty()) return;
  double worst = 0;
  for (const GpuId gpu : fabric_.hosts()[host].gpus) {
    const IdRange<EndpointId> ports = fabric_.gpus()[gpu].endpoints;
    double down = 0;
    for (const EndpointId port : ports)
      down += use_.loaded[port.value] && cable_outages_[cable_of(port)] > 0 ? 1 : 0;
    if (down > 0) worst = std::max(worst, down / ports.size());
  }
  replace_loss(port_losses_, host_losses_[host], worst);
}

}  // namespace closim::inline operations
