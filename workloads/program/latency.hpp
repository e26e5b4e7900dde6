// How long after its last byte is sent a transfer ends, when it is taken as a fluid.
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

}  // namespace closim::inline program
