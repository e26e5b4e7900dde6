// The latencies that NCCL expects, in microseconds, from NCCL 2.30's src/graph/tuning.cc.
#pragma once

#include <array>

namespace closim::inline collectives {

// For LL, LL128 and Simple.
using ByProtocol = std::array<double, 3>;

struct Latencies {
  ByProtocol launch;
  ByProtocol nvlink_hop;
  ByProtocol network_hop;
};

constexpr Latencies ring_latencies = {{6.6, 14, 8.4}, {0.6, 1.9, 3.4}, {2.7, 4, 14}};
constexpr Latencies tree_latencies = {{6.8, 14, 8.4}, {0.6, 1.25, 4}, {5, 8.5, 14}};
// NVLS's 25 us cover both the way into the NVLink switch and the way out.
constexpr Latencies switched_latencies = {{0, 0, 0}, {12.5, 12.5, 12.5}, {20.9, 20.9, 20.9}};
// PAT's steps overlap, but its schedule takes time for each rank, and it reaches only part of a ring's rate.
constexpr Latencies pat_latencies = {{8, 8, 8}, {4, 4, 4}, {4, 4, 4}};
constexpr double pat_rank_microseconds = 2.8;
constexpr double pat_efficiency = 0.75;

}  // namespace closim::inline collectives
