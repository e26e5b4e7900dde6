#include "sim/network/transport.hpp"

namespace closim::inline network {
namespace {

// LRH 8, BTH 12, ICRC 4 and VCRC 2.
constexpr Bytes infiniband_overhead{26};
// Preamble 8, Ethernet 14, IPv4 20, UDP 8, BTH 12, ICRC 4, FCS 4 and the gap between frames 12.
constexpr Bytes roce_overhead{82};

// DeepSeek measured 2.8 us (InfiniBand), 3.6 us (RoCE) and 3.33 us (NVLink) from end to end. The first two
// crossed one switch and two cables, which the fabric accounts for.
constexpr Time infiniband_message_cost = Time::nanoseconds(2220);
constexpr Time roce_message_cost = Time::nanoseconds(2475);
constexpr Time nvlink_message_cost = Time::nanoseconds(3330);

// Ethernet's 38, IPv4's 20 and TCP's 20.
constexpr Bytes tcp_overhead{78};
// Half of a ping-pong between cloud hosts (Azure/aks-rdma-infiniband, tests/expected-output.md).
constexpr Time tcp_message_cost = Time::nanoseconds(40'000);

// Ethernet's 38, IPv4 20, UDP 8, the delivery sublayer's 12, the semantic sublayer's 44 and a CRC of 4. An
// acknowledgment has 32 in place of the sublayers'. The sizes are those of the consortium's reference
// provider.
constexpr Bytes ultra_ethernet_overhead{126};
constexpr Bytes ultra_ethernet_ack{102};

constexpr Bytes reth{16};
constexpr Bytes aeth{4};

struct WireFormat {
  Bytes overhead;
  Bytes ack;
  Bytes request_header;
  Time message_cost;
};

// No latency of Ultra Ethernet hardware is published, so it is taken to be RoCE's.
WireFormat wire_format(TransportKind kind) {
  switch (kind) {
    case TransportKind::infiniband:
      return {infiniband_overhead, infiniband_overhead + aeth, reth, infiniband_message_cost};
    case TransportKind::tcp: return {tcp_overhead, tcp_overhead, {}, tcp_message_cost};
    case TransportKind::ultra_ethernet:
      return {ultra_ethernet_overhead, ultra_ethernet_ack, {}, roce_message_cost};
    default: return {roce_overhead, roce_overhead + aeth, reth, roce_message_cost};
  }
}

}  // namespace

QueuePairLimits Transport::queue_pair_limits(Time round_trip) const {
  QueuePairLimits limits;
  if (window)
    limits.window =
        std::max(std::floor(*window / payload), 1.0) * full_packet().real() / round_trip.seconds();
  if (tcp) {
    limits.seconds_per_packet = tcp->packet_cost.seconds();
    limits.seconds_per_byte = 1 / tcp->copy_rate.bytes_per_second();
    limits.payload = payload;
  }
  return limits;
}

Transport make_transport(const NetworkSpec& network, const GpuSpec& gpu) {
  if (network.transport == TransportKind::ideal) return {};
  const WireFormat format = wire_format(network.transport);
  Transport transport{.payload = network.payload,
                      .overhead = network.header.value_or(format.overhead),
                      .message_cost = network.message_cost.value_or(format.message_cost),
                      .wire_delays = true,
                      .scale_up = {gpu.nvlink_efficiency, nvlink_message_cost},
                      .ack = network.header.value_or(format.ack),
                      .request_header = network.header ? Bytes{} : format.request_header,
                      .window = network.window};
  if (network.transport == TransportKind::tcp) {
    transport.tcp = network.tcp;
    transport.window =
        std::min(network.tcp.socket_buffer, network.window.value_or(network.tcp.socket_buffer));
  }
  return transport;
}

MessageCosts message_costs(const NetworkSpec& network, const Transport& transport, const Fabric& fabric) {
  if (!transport.wire_delays) return {.channels = network.channels};
  const LinkId first = up_link(CableId{0});
  const Time path = fabric.delay(first) + fabric.delay(reverse(first));
  return {.scale_up = transport.scale_up,
          .goodput = transport.payload / transport.full_packet(),
          .message = transport.message_cost,
          .path = path,
          .ideal = false,
          .sharp = network.sharp,
          .nvls = network.nvls,
          .channels = network.channels,
          .queue_pairs = network.queue_pairs,
          .nccl_buffer = network.nccl_buffer,
          .limits = transport.queue_pair_limits(path * 2)};
}

}  // namespace closim::inline network
