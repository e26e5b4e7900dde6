// The time from sending a full packet on an idle fabric until its acknowledgment is back.
#include "sim/packet/connections.hpp"

namespace closim::packet {

Time idle_round_trip(const Fabric& fabric, const Transport& transport, std::span<const LinkId> path) {
  const double bytes = (transport.full_packet() + transport.ack).real();
  Time total;
  for (const LinkId link : path) {
    if (fabric.is_nvlink(link)) continue;
    total += fabric.delay(link) + fabric.delay(reverse(link)) +
             Time::from_seconds(bytes / fabric.type(link).speed.bytes_per_second());
  }
  return total;
}

Time fabric_round_trip(const Network& network) {
  constexpr std::uint64_t samples = 32;
  constexpr double least_packets = 16;
  const Fabric& fabric = network.router->fabric();
  const EdgeRouter edges(*network.router, network.spec, network.seed);
  const auto sampled = [&](std::uint64_t index) {
    return GpuId{static_cast<std::uint32_t>(index * (fabric.gpus().size() - 1) / samples)};
  };
  std::vector<LinkId> path;
  Time longest = Time::from_seconds(least_packets * network.transport.full_packet().real() /
                                    fabric.type(up_link(CableId{0})).speed.bytes_per_second());
  for (std::uint64_t from = 0; from < samples; ++from) {
    for (std::uint64_t to = from + 1; to <= samples; ++to) {
      const Edge edge{sampled(from), sampled(to), {}};
      path.clear();
      if (fabric.site_of(edge.source) == fabric.site_of(edge.destination) && edges.append_path(edge, 0, path))
        longest = std::max(longest, idle_round_trip(fabric, network.transport, path));
    }
  }
  return longest;
}

}  // namespace closim::packet
