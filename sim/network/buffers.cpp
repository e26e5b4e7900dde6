#include "sim/network/buffers.hpp"

namespace closim::inline network {

// A round trip, and the packets that were begun at either end.
Bytes bytes_in_flight(const Network& network, LinkId link) {
  const Fabric& fabric = network.router->fabric();
  const Time round_trip = fabric.type(link).flight + fabric.delay(link);
  return Bytes{std::llround(fabric.type(link).speed.bytes_per_second() * round_trip.seconds())} +
         network.transport.full_packet() * 3;
}

Bytes lane_buffer(const Network& network, LinkId link) {
  constexpr Bytes usual{128 * 1024};  // an estimate
  return network.spec.packet.lane_buffer.value_or(std::max(usual, bytes_in_flight(network, link) * 2));
}

Bytes shared_buffer(const Network& network, NodeId at) {
  return network.spec.packet.buffer.value_or(
      network.models.switch_of(network.router->fabric().nodes()[at]).buffer);
}

// It may hold alpha times what is still free.
Bytes most_held(const Network& network, LinkId link) {
  const PacketSpec& spec = network.spec.packet;
  if (spec.flow_control == FlowControl::credits) return lane_buffer(network, link);
  const double shared = shared_buffer(network, network.router->fabric().to(link)).real();
  return spec.pause_above.value_or(Bytes{std::llround(shared * spec.alpha / (1 + spec.alpha))});
}

}  // namespace closim::inline network
