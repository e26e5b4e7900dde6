#include "sim/transport.hpp"

namespace closim {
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

}  // namespace

Transport make_transport(const NetworkSpec& network, const GpuSpec& gpu) {
  if (network.transport == TransportKind::ideal) return {};
  const bool infiniband = network.transport == TransportKind::infiniband;
  return {.payload = network.payload,
          .overhead = infiniband ? infiniband_overhead : roce_overhead,
          .message_cost = infiniband ? infiniband_message_cost : roce_message_cost,
          .wire_delays = true,
          .scale_up = {gpu.nvlink_efficiency, nvlink_message_cost}};
}

}  // namespace closim
