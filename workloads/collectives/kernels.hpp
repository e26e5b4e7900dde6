// What NCCL's kernels and protocols cost. docs/models.md gives the model.
#pragma once

#include "workloads/program/collective.hpp"

namespace closim::inline collectives {

// For LL, LL128 and Simple.
using ByProtocol = std::array<double, 3>;

// The latencies that NCCL expects, in microseconds, from NCCL 2.30's src/graph/tuning.cc.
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

enum class Kernel : std::uint8_t {
  ring,        // within an NVLink domain, or with one member in each
  mixed_ring,  // over both NVLink and the fabric
  tree,
  pat,
  point_to_point,
  switched,  // NVLink's or the fabric's switches do the reducing or copying
};

// Of NCCL's sends, for a GPU that only sends.
LibraryCosts send_kernel_costs(const CollectiveSetting& setting);

// Makes a phase of the transfers added since the last one. The first phase also sets the launch time.
void close_phase(const CollectiveCall& call, Kernel kernel, TransferList& list, double nvlink_load = 1,
                 double channel_rate = 0);

// The transfer of a ring whose edges each carry `bytes`.
Transfer ring_transfer(const CollectiveCall& call, std::uint32_t steps, Bytes bytes);

// The transfer of a tree or chain that passes `bytes` along in slices.
Transfer tree_transfer(const CollectiveCall& call, std::uint32_t steps, std::uint32_t crossings, Bytes bytes,
                       Shape shape = Shape::tree);

}  // namespace closim::inline collectives
