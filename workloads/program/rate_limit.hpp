// What holds a connection below its links' rate. The engines and the estimates of a collective all ask here.
#pragma once

#include "workloads/program/transfer.hpp"

namespace closim::inline program {

struct QueuePairLimits {
  double window =
      std::numeric_limits<double>::infinity();  // wire bytes a second: one window in each round trip
  // TCP's work in one CPU core.
  double seconds_per_packet = 0;
  double seconds_per_byte = 0;
  Bytes payload{1};

  [[nodiscard]] bool uses_sockets() const { return seconds_per_byte > 0; }
  [[nodiscard]] double core_seconds(double message_bytes) const {
    return std::max(std::ceil(message_bytes / payload.real()), 1.0) * seconds_per_packet +
           message_bytes * seconds_per_byte;
  }
  // The least time in which `queue_pairs` send an edge of `messages` messages, each with a core of its own.
  [[nodiscard]] double least_seconds(Bytes bytes, double wire_bytes, double messages,
                                     std::uint32_t queue_pairs) const {
    return std::max(wire_bytes / (queue_pairs * window),
                    messages * core_seconds(bytes.real() / messages / queue_pairs));
  }
};

// Edges with the same key share their queue pairs, and so their windows and cores.
using ConnectionKey = std::tuple<GpuId, GpuId, std::uint16_t, Exit>;
inline ConnectionKey connection_of(const Edge& edge) {
  return {edge.source, edge.destination, edge.channel, edge.exit};
}

}  // namespace closim::inline program
