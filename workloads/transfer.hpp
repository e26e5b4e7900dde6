// What programs ask an engine to move.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topology/fabric.hpp"

namespace closim {

struct Edge {
  GpuId source;
  GpuId destination;
  Bytes bytes;
  std::uint16_t channel = 0;  // each channel between two GPUs has queue pairs of its own
  bool on_rail = false;       // crosses hosts on the destination's rail even when PXN is off
};

// Edges that move together, each fed by the one before it: a lone message, or one channel of a ring.
struct Transfer {
  std::uint32_t first_edge;
  std::uint32_t edge_count;
  std::uint64_t steps;  // the edges that data crosses one after another, each at the cost of its latency
};

struct TransferList {
  std::vector<Edge> edges;
  std::vector<Transfer> transfers;

  void clear() {
    edges.clear();
    transfers.clear();
  }
  // Makes a transfer of the edges that were added since the last one.
  void close_transfer(std::uint64_t steps) {
    const std::uint32_t first =
        transfers.empty() ? 0 : transfers.back().first_edge + transfers.back().edge_count;
    transfers.push_back({first, size32(edges) - first, steps});
  }
  void add_message(GpuId source, GpuId destination, Bytes bytes, std::uint64_t steps = 1) {
    transfers.push_back({size32(edges), 1, steps});
    edges.push_back({source, destination, bytes});
  }
  [[nodiscard]] std::span<const Edge> edges_of(const Transfer& transfer) const {
    return {edges.data() + transfer.first_edge, transfer.edge_count};
  }
};

}  // namespace closim
