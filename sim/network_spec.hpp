// The `network` part of a scenario.
#pragma once

#include <cstdint>
#include <string>

#include "base/section.hpp"
#include "topology/hardware.hpp"
#include "topology/routing/routing_spec.hpp"

namespace closim {

enum class TransportKind : std::uint8_t { infiniband, roce, ideal };
const Names& transport_names();

struct NetworkSpec {
  TransportKind transport = TransportKind::ideal;
  RoutingSpec routing;
  Time reroute_delay;
  std::uint32_t mtu = 0;
  Bytes payload;  // of a full packet
  std::uint32_t queue_pairs = 1;
  bool pxn = true;
};

const Schema& network_schema();
// The kind of switch that suits the transport, for a scenario that names no switch.
Protocol implied_protocol(Section network);
// The defaults follow the switches' `protocol`.
NetworkSpec read_network(Section network, Protocol protocol);

}  // namespace closim
