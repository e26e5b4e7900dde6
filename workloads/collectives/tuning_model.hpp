// The time that NCCL expects of each algorithm and protocol, by which it picks one for a call. It is not the
// time that the call takes: it knows nothing of the fabric, and caps some protocols far below what they
// reach.
//
// The formulas and figures are those of NCCL 2.30's src/graph/tuning.cc, for hosts whose CPUs are not AMD's.
#pragma once

#include <cstdint>

#include "workloads/collectives/algorithms.hpp"
#include "workloads/collectives/graph_search.hpp"

namespace closim::inline collectives {

class TuningModel {
 public:
  TuningModel(const CollectiveCall& call, const NvlinkGroups& groups);

  // In microseconds. It is infinite for what NCCL does not offer this communicator.
  [[nodiscard]] double time(NcclAlgorithm algorithm, NcclProtocol protocol) const;

 private:
  [[nodiscard]] double ring(NcclProtocol protocol) const;
  [[nodiscard]] double tree(NcclProtocol protocol) const;
  [[nodiscard]] double pat() const;
  [[nodiscard]] double nvls() const;
  [[nodiscard]] double collnet() const;

  // Bandwidths are in GB/s.
  [[nodiscard]] double bandwidth_of(const SearchedGraph& graph) const;
  [[nodiscard]] double most_for_ll() const;
  [[nodiscard]] double nvls_bandwidth(double most_for_each_head) const;
  [[nodiscard]] double mid_size_share(NcclProtocol protocol) const;
  [[nodiscard]] double sending(double algorithm_bandwidth) const;
  [[nodiscard]] std::uint32_t ring_steps() const;
  [[nodiscard]] double tree_depth() const;

  const CollectiveCall& call_;
  GraphSearch search_;
  std::uint32_t ranks_;
  std::uint32_t nodes_;  // NVLink domains
  std::uint32_t ranks_per_node_;
  std::size_t generation_;  // Volta, Ampere, Hopper or Blackwell
  std::size_t scale_;       // one node, two, or more
};

}  // namespace closim::inline collectives
