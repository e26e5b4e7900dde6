// What a transport adds to a message: header bytes and time. docs/reference/network.md gives the sources.
#pragma once

#include "sim/network/network_spec.hpp"
#include "workloads/program/job_context.hpp"

namespace closim::inline network {

constexpr Time tcp_timeout = Time::nanoseconds(200'000'000);  // Linux's least

struct Transport {
  Bytes payload;      // of a full packet
  Bytes overhead;     // of each packet
  Time message_cost;  // in software and in the NICs at both ends
  bool wire_delays = false;
  ScaleUpCost scale_up;
  Bytes ack = {};
  Bytes request_header = {};  // on the first packet of an RDMA write, and on a read request
  std::optional<Bytes> window = {};
  std::optional<TcpSpec> tcp = {};
  IdVector<SiteId, double> site_efficiencies =
      {};  // in place of scale_up's, where each site has its own GPUs

  [[nodiscard]] double nvlink_efficiency(const Fabric& fabric, LinkId link) const {
    return site_efficiencies.empty()
               ? scale_up.efficiency
               : site_efficiencies[fabric.nodes()[fabric.cables()[cable_of(link)].end[0]].site];
  }
  [[nodiscard]] bool is_tcp() const { return tcp.has_value(); }
  [[nodiscard]] Bytes full_packet() const { return payload + overhead; }
  // At each end of a TCP stream, for one packet.
  [[nodiscard]] Time cpu_time(Bytes bytes) const {
    return tcp->packet_cost + Time::from_seconds(bytes.real() / tcp->copy_rate.bytes_per_second());
  }
  [[nodiscard]] QueuePairLimits queue_pair_limits(Time round_trip) const;

  [[nodiscard]] std::int64_t packets(Bytes message) const {
    return std::max<std::int64_t>(divide_up(message.value, payload.value), 1);
  }
  [[nodiscard]] Bytes wire_bytes(Bytes message) const {
    if (overhead == Bytes{}) return message;
    return message + overhead.times(packets(message));
  }
};

Transport make_transport(const NetworkSpec& network, const GpuSpec& gpu);

// What jobs are told of the network.
MessageCosts message_costs(const NetworkSpec& network, const Transport& transport, const Fabric& fabric);

}  // namespace closim::inline network
