// Warns where an engine is likely to mislead, or to take very long.
#include "sim/analysis/summaries.hpp"

#include "base/format.hpp"
#include "sim/packet/packet_engine.hpp"

namespace closim::inline analysis {

void warn_of_flow_model(const Cluster& cluster, Result& result) {
  const Router& router = *cluster.routes().router;
  if (const auto coarse = name_coarse_spraying(router, router.health())) result.warnings.push_back(*coarse);
}

std::optional<Warning> check_headroom(const Cluster& cluster) {
  const PacketSpec& spec = cluster.spec().network.packet;
  const std::optional<Bytes> needed = packet::missing_headroom(cluster.network(cluster.routes()));
  if (!needed) return std::nullopt;
  return Warning{
      "pfc-headroom",
      fmt::format("The PFC headroom of {} is less than the {} that a port can receive after it sends a "
                  "pause, so packets may be dropped.",
                  format_bytes(spec.headroom->real()), format_bytes(needed->real()))};
}

std::optional<Warning> name_tolerance(const Cluster& cluster) {
  if (cluster.spec().tolerance.value_or(0) == 0) return std::nullopt;
  return Warning{
      "tolerance",
      fmt::format("The times are approximate: each transfer may be off by about {:g}% of its time. "
                  "Set 'tolerance: 0' for the closest ones.",
                  100 * cluster.spec().tolerance.value_or(0))};
}

double estimate_packet_hops(const Cluster& cluster, const Congestion& congestion) {
  double hops = 1;
  for (const TierLoad& tier : congestion.tiers)
    hops += tier.bytes / cluster.transport().full_packet().real() *
            (1 + 1.0 / cluster.spec().network.packet.ack_every);
  return hops;
}

std::optional<Warning> check_packet_run_time(double hops, double tolerance) {
  constexpr double hops_per_second = 5e6;  // on one core, roughly
  constexpr double long_run_seconds = 600;
  if (hops / hops_per_second < long_run_seconds) return std::nullopt;
  return Warning{
      "long-packet-run",
      fmt::format("The packet engine has about {:.2g} packet hops to simulate, which takes about {:.2g} "
                  "hours on one core. {}",
                  hops, hops / hops_per_second / 3600,
                  tolerance > 0 ? "It will skip those that are steady, which is often most of them."
                                : "With 'tolerance: 3%' it skips those that are steady. The flow engine "
                                  "(--engine flow) is far faster.")};
}

}  // namespace closim::inline analysis
