// What a message costs beyond its bytes: latencies, and the limits of windows and cores.
#pragma once

#include "workloads/program/transfer.hpp"

namespace closim::inline program {

struct Latency {
  Time chain;  // of all its steps
  Time least;  // of the last step, which nothing hides
  float fill = 0;
  Time sending_alone = {};

  // While a pipeline fills and drains, its links are free for other flows. So the time that those take from
  // it counts toward its filling.
  [[nodiscard]] Time after(Time sending) const {
    if (fill == 0) return chain;
    const Time paced = fill > 0 && sending_alone > Time{} ? std::min(sending_alone, sending) : sending;
    return Time::rounded(std::max(least.real(), (chain + paced - sending).real() + fill * paced.real()));
  }
};

// `crossing` of the transfer's edges cross the fabric, in `network_hop` on average.
inline Latency latency_of(const Transfer& transfer, const LibraryCosts& library, std::uint32_t crossing,
                          Time network_hop, Time nvlink_hop) {
  if (transfer.shape == Shape::message && library.repeats == 1)
    return {crossing > 0 ? network_hop : library.nvlink_hop.value_or(nvlink_hop), {}};
  const bool even = transfer.shape == Shape::message || transfer.shape == Shape::ring;
  const double crossings =
      even ? std::ceil(1.0 * transfer.steps * crossing / transfer.edge_count) : transfer.crossings;
  const double chain =
      library.repeats * (crossings * network_hop.real() +
                         (transfer.steps - crossings) * library.nvlink_hop.value_or(nvlink_hop).real());
  // Steps that share one NIC run out one after another, which shows about half of the others' latency.
  const double shown = transfer.paced ? 1 : (transfer.steps + 1) / 2.0;
  return {Time::rounded(chain), Time::rounded(chain * shown / transfer.steps), transfer.fill,
          Time::from_seconds(transfer.sending_alone)};
}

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

// NCCL_BUFFSIZE.
constexpr Bytes usual_nccl_buffer{4 << 20};

// NVLink as the transport delivers it.
struct ScaleUpCost {
  double efficiency = 1;
  Time latency;  // of one message
};

struct MessageCosts {
  ScaleUpCost scale_up = {};
  double goodput = 1;                          // the share of a link's rate that headers leave
  Time message = {};                           // in software and NICs
  Time path = {};                              // through one switch
  bool ideal = true;                           // nothing costs time but bytes on links
  bool sharp = false;                          // the fabric's switches may reduce
  bool nvls = true;                            // NVLink's may, where the GPU has that
  std::optional<std::uint32_t> channels = {};  // for each NIC, in place of NCCL's own count
  std::uint32_t queue_pairs = 1;               // of each channel, on each port
  Bytes nccl_buffer = usual_nccl_buffer;
  QueuePairLimits limits = {};
};

}  // namespace closim::inline program
