// The `network` part of a scenario.
#pragma once

#include "sim/network/packet_spec.hpp"
#include "topology/builders/fabric_spec.hpp"
#include "topology/routing/routing_spec.hpp"
#include "workloads/program/message_costs.hpp"

namespace closim::inline network {

enum class TransportKind : std::uint8_t { infiniband, roce, tcp, ideal, ultra_ethernet };
const Names& transport_names();

constexpr std::uint32_t most_queue_pairs = 128;

// One core serves each end of each stream.
struct TcpSpec {
  Time packet_cost;
  BitRate copy_rate;
  Bytes socket_buffer;
};

// The keys whose defaults follow other keys, where the user gave them.
struct StatedNetwork {
  std::optional<TransportKind> transport;
  std::optional<std::string> routing;
  std::optional<Time> reroute_delay;
  std::optional<std::uint32_t> mtu;
  std::optional<Bytes> payload;
  Location mtu_at, transport_at, sharp_at, nvls_at;
};

struct NetworkSpec {
  TransportKind transport = TransportKind::ideal;
  RoutingSpec routing;
  Time reroute_delay;
  std::uint32_t mtu = 0;
  Bytes payload;                          // of a full packet
  std::optional<std::uint32_t> channels;  // for each NIC, in place of NCCL's own count
  std::uint32_t queue_pairs = 1;
  bool max_min = false;  // the flow engine shares links so, whatever the transport
  bool pxn = true;
  bool sharp = false;
  bool nvls = true;
  Bytes nccl_buffer = usual_nccl_buffer;
  std::optional<Bytes> header;
  std::optional<Time> message_cost;
  std::optional<Bytes> window;
  TcpSpec tcp;
  PacketSpec packet;
  StatedNetwork stated;
};

// Sets those keys from `stated`, or else from the fabric's switches, and the packet engine's from them.
void derive_defaults(NetworkSpec& spec, const FabricSpec& fabric);

// Whether switches send acknowledgments and trimmed packets ahead of data.
inline bool has_header_queues(const NetworkSpec& spec) {
  return spec.transport == TransportKind::ultra_ethernet && spec.packet.flow_control == FlowControl::none;
}

// Whether a NIC sends each packet by any of its ports. If not, each queue pair is pinned to one.
bool spreads_over_ports(const NetworkSpec& spec);

const Schema& network_schema();
TransportNeeds transport_needs(Section network);
// The defaults follow the fabric's switches and GPUs.
NetworkSpec read_network(Section network, const FabricSpec& fabric);
// Whether any of the fabric's GPUs has NVLink SHARP.
bool has_nvls(const FabricSpec& fabric);

}  // namespace closim::inline network
