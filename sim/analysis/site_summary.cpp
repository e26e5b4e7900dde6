// What each site has, and what its long links ask of windows and buffers.
#include "sim/analysis/summaries.hpp"

#include "base/format.hpp"

namespace closim::inline analysis {
namespace {

Bytes sent_in(Time time, BitRate speed) {
  return Bytes{std::llround(speed.bytes_per_second() * time.seconds())};
}

void add_long_links(const Topology& topology, NodeId border, SiteSummary& site) {
  const Fabric& fabric = topology.fabric;
  for (const LinkId link : fabric.links_from(border)) {
    if (fabric.nodes()[fabric.to(link)].site == fabric.nodes()[border].site) continue;
    const Time round_trip = fabric.type(link).flight * 2;
    site.distance_km = std::max(site.distance_km, topology.length_m(cable_of(link)) / 1000.0);
    site.round_trip = std::max(site.round_trip, round_trip);
  }
}

}  // namespace

std::vector<SiteSummary> summarize_sites(const Topology& topology) {
  if (!topology.campus) return {};
  const CampusShape& campus = *topology.campus;
  std::vector<SiteSummary> sites;
  for (const SiteId id : campus.sites.ids()) {
    const SiteShape& shape = campus.sites[id];
    const SiteHosts& hosts = topology.models.sites[id];
    sites.push_back({.gpus = hosts.gpus(),
                     .hosts = hosts.count,
                     .gpu = hosts.host.gpu.name,
                     .tiers = size32(shape.clos.tiers),
                     .switches = shape.clos.switches() + std::uint64_t{campus.borders} * campus.planes(),
                     .links = std::uint64_t{shape.long_links()} * campus.planes(),
                     .link_speed = campus.long_speed,
                     .oversubscription = campus.oversubscription(id),
                     .border_buffer = topology.border_buffers[id]});
  }
  for (const NodeId id : topology.fabric.switches()) {
    const Node& node = topology.fabric.nodes()[id];
    if (node.tier + 1U < topology.fabric.tiers() || node.plane > 0 || node.index > 0) continue;
    SiteSummary& site = sites[node.site.value];
    add_long_links(topology, id, site);
    site.window = sent_in(site.round_trip, topology.models.host_of(node).nic_speed);
  }
  return sites;
}

void warn_of_long_links(const Cluster& cluster, Result& result) {
  const NetworkSpec& network = cluster.spec().network;
  const bool lossless = cluster.spec().fabric.lossless;
  const std::optional<Bytes> window = cluster.transport().window;
  for (SiteId id{0}; id.value < result.fabric.sites.size(); ++id) {
    const SiteSummary& site = result.fabric.sites[id.value];
    const SwitchSpec& border = cluster.topology().models.sites[id].switches.back();
    if (lossless && site.border_buffer > border.buffer && !result.warnings.has("long-link-buffer"))
      result.warnings.add(
          "long-link-buffer",
          fmt::format("To drop nothing over {:g} km, a border switch needs {} of buffer, and {} has about "
                      "{}, so its links between sites carry {} of their speed. Give the sites a "
                      "'border_switch' with deep buffers, such as jericho3-chassis.",
                      site.distance_km, format_bytes(site.border_buffer.real()), border.description(),
                      format_bytes(border.buffer.real()),
                      format_percent(border.buffer / site.border_buffer)));
    if (window && *window * network.queue_pairs < site.window && !result.warnings.has("long-link-window"))
      result.warnings.add(
          "long-link-window",
          fmt::format("A window of {} holds a queue pair to {} between the sites. One port needs {} "
                      "in flight, from a larger window or more queue pairs.",
                      format_bytes(window->real()),
                      format_rate(8 * window->real() / site.round_trip.seconds()),
                      format_bytes(site.window.real())));
  }
}

}  // namespace closim::inline analysis
