// The flow engine's counters: bytes on each link, time lost at each tier, and a record of each edge.
// Threads may report for different partitions at once, and the sums do not depend on how they interleave.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/executor/engine.hpp"
#include "sim/flow/flow.hpp"
#include "sim/flow/flow_network.hpp"
#include "sim/flow/request.hpp"

namespace closim::flow {

class FlowMeter {
 public:
  // With no `loads`, it only records edges.
  FlowMeter(const FlowNetwork& network, const IdVector<LinkId, PartitionId>& link_partitions,
            std::uint32_t partitions, LinkLoads* loads, const EngineHooks& hooks);

  // Call before a flow's pace changes or it ends.
  void ran(Flow& flow, PartitionId partition, const Request& request, Time now) {
    if (loads_ == nullptr || !flow.held_by.valid()) return;
    if (flow.pace < flow.line_rate * (1 - 1e-9) && flow.held_by.value < link_partitions_.size())
      blame(flow, partition, request, now);
    if (loads_->history) trace(flow, partition, request, now);
    if (loads_->intervals) count_by_interval(flow, partition, request, now);
  }
  void arrived(PartitionId partition, const Request& request, Time arrival);
  // Counts for a replayed request what those two did for the recorded one.
  void repeat(PartitionId partition, const Request& request, const PhaseRecording& recording);
  void count(const Flow& flow, PartitionId partition, const Request& request, double bytes);
  // The bytes of all its starts. For one thread.
  void count(const RoutedPhase& phase, PartitionId partition);
  // `common` gives all but the edge and its links.
  void record(PartitionId partition, Shape shape, std::span<const Edge> edges, EdgeRecord common);

  // Between instants, on one thread. Returns the seconds spent on edge records.
  double flush(PartitionSet partitions);
  // Call before the network changes, and at the end.
  void close();

 private:
  struct LinkBytes {
    std::size_t index;
    double bytes;
  };
  struct alignas(64) PartitionState {
    std::vector<LinkBytes> remote;                                   // to the links of other partitions
    std::vector<std::unordered_map<std::uint64_t, double>> crossed;  // by traffic class and pair of leaves
    std::vector<double> delay_s;
    std::optional<RunHistory> history;
    std::vector<double> rates;  // by tier
    std::vector<std::pair<EdgeRecord, std::vector<LinkId>>> records;
  };

  void blame(Flow& flow, PartitionId partition, const Request& request, Time now);
  void trace(const Flow& flow, PartitionId id, const Request& request, Time now);
  void count_by_interval(const Flow& flow, PartitionId id, const Request& request, Time now);
  void count_as(std::uint32_t traffic_class, const Flow& flow, PartitionId id, const Request& request,
                double bytes);
  [[nodiscard]] LinkBytes bytes_on(const Use& use, std::uint32_t traffic_class, const LibraryCosts& library,
                                   double bytes) const;
  [[nodiscard]] bool carries_bytes(const Use& use) const;
  void count(std::span<const LeafCrossing> crossings, PartitionId partition, std::uint32_t traffic_class,
             double bytes);
  void add_remote_counts(PartitionState& state);
  void spread_crossings(const ClosTrunks& trunks);
  void spread_pools();

  const FlowNetwork& network_;
  const IdVector<LinkId, PartitionId>& link_partitions_;
  LinkLoads* loads_;
  const EngineHooks& hooks_;
  IdVector<PartitionId, PartitionState> states_;
  std::vector<double> pooled_;  // laid out as the loads, while links are pooled
  std::vector<double>* counters_ = nullptr;
};

}  // namespace closim::flow
