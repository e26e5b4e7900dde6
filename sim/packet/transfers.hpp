// Runs transfers as messages that depend on each other. Edges meet at reduce points, and an edge sends a
// slice once all that enter its reduce point have delivered it. A ring's edges have a head start of one step.
//
// A single message from a partition's own host starts and ends at once. All else is handed over between
// windows.
#pragma once

#include "sim/executor/executor.hpp"
#include "sim/packet/fast_forward.hpp"

namespace closim::packet {

class Transfers {
 public:
  Transfers(const EngineSetup& setup, const Partitions& partitions, IdVector<PartitionId, Shard>& shards,
            Connections& connections, Nics& nics, FastForward* fast_forward);

  void start(PartitionId partition, WorkRequestId wr_id, Label label, const Phase& phase);
  // At the start of a window: what exchange() handed over.
  void resume(Shard& shard);
  // After each event of the hosts. Returns whether the executor has got a work request back.
  bool follow_up(Shard& shard, Executor& executor);
  void finish_nvlink(Shard& shard, std::uint32_t tag);

  // Between windows. Returns the partitions that have new work.
  PartitionSet exchange(PartitionSet ran, Time now);
  void set_health(const Health& health) { health_ = health; }

  // Of every edge, in seconds.
  [[nodiscard]] std::vector<float> completion_times() const;

 private:
  using RequestId = Id<struct PacketRequestTag>;
  using ReducePointId = Id<struct ReducePointTag>;

  struct Request {
    WorkRequestId wr_id;
    std::size_t edges_left = 0;
  };
  struct EdgeRun {
    Edge edge = {};
    Label label;
    LibraryCosts library;
    PartitionId partition;
    RequestId request;
    Time start = {};
    Time handover = {};                // from its request to its start
    std::vector<InputId> inputs = {};  // by queue pair, in the destination's partition
    // Each of NCCL's channels is a ring or a tree of its own, and then has a run of its own.
    std::uint32_t channel = 0;
    std::uint32_t channels = 1;
    std::shared_ptr<std::uint32_t> runs_left = {};  // of its edge, if that has several
    std::uint64_t slices = 1;
    std::uint64_t feeding_slices = 0;                        // the first so many, which other edges wait for
    double slack = std::numeric_limits<double>::infinity();  // in slices; see FlowStart
    Time slice_time = {};    // at the pace of its kernel; see Transfer::sending_alone
    bool paces_nic = false;  // a ring's NICs already go at that pace
    Time paced_until = {};
    std::uint64_t ready = 1;
    std::uint64_t posted = 0;
    std::uint64_t finished_messages = 0;

    [[nodiscard]] Bytes bytes() const { return library.expanded(edge.bytes).part(channel, channels); }
  };
  // Where one queue pair enters a reduce point. It brings its part of each slice.
  struct Input {
    ReducePointId reduce_point;
    std::uint64_t slices = 0;
  };
  struct ReducePoint {
    std::vector<InputId> inputs = {};
    std::vector<EdgeRunId> outputs = {};
    std::uint64_t head_start;
    std::uint64_t slices_to_come;
  };
  struct DeferredTransfer {
    std::vector<Edge> edges;
    Transfer transfer;
    EdgeRun run;  // what its edges have in common
  };
  struct alignas(64) PartitionState {
    Pool<RequestId, Request> requests;
    Pool<EdgeRunId, EdgeRun> runs;
    Pool<InputId, Input> inputs;
    Pool<ReducePointId, ReducePoint> reduce_points;
    std::vector<WorkRequestId> returned;
    std::vector<float> completion_times;
    // For exchange(), and from it.
    std::vector<DeferredTransfer> deferred_transfers;
    std::vector<std::pair<PartitionId, RequestId>> ended_elsewhere;
    std::vector<EdgeRecord> records;
    std::vector<EdgeRunId> starting;
  };

  PartitionState& state_of(GpuId gpu) { return states_[partitions_.of(gpu)]; }
  EdgeRunId add_run(EdgeRun run, const Edge& edge);
  [[nodiscard]] double slack_of(const Transfer& transfer, std::span<const Edge> edges) const;
  void start_deferred(DeferredTransfer& deferred, Time now, PartitionSet& woken);
  void start_channel(const DeferredTransfer& deferred,
                     std::span<const std::shared_ptr<std::uint32_t>> runs_left, PartitionSet& woken);
  void feed(Shard& shard, InputId id);
  void post_slices(Shard& shard, EdgeRunId id);
  [[nodiscard]] double packets_of(const EdgeRun& run, std::uint32_t queue_pair) const;
  void send_over_fabric(Shard& shard, EdgeRunId id, Bytes bytes, bool feeds);
  void send_over_nvlink(Shard& shard, EdgeRunId id, Bytes bytes, bool feeds);
  void finish_message(Shard& shard, EdgeRunId id);
  void end_edge(PartitionId partition, RequestId request);
  void count_nvlink(const EdgeRun& run, GpuId to, Bytes bytes);
  [[nodiscard]] std::uint32_t queue_pairs(const EdgeRun& run) const {
    return std::max(connections_.queue_pairs(run.edge) / run.channels, 1U);
  }

  const Fabric& fabric_;
  Transport transport_;
  Health health_;
  const Partitions& partitions_;
  IdVector<PartitionId, Shard>& shards_;
  Connections& connections_;
  Nics& nics_;
  FastForward* fast_forward_;  // null with no tolerance
  double tolerance_;
  LinkLoads* loads_;
  const EngineHooks& hooks_;
  IdVector<PartitionId, PartitionState> states_;
  IdVector<LinkId, Time> nvlink_busy_until_;
};

}  // namespace closim::packet
