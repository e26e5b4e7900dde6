// Runs transfers as messages that depend on each other. A ring's edge sends each step once the edge before it
// has delivered the step before. A chain's edges pass slices along.
//
// A lone message from a partition's own host starts and ends at once. All else is handed over between
// windows.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/executor/executor.hpp"
#include "sim/packet/nics.hpp"

namespace closim {

class Transfers final : public TransferSink {
 public:
  Transfers(const Network& network, const Partitions& partitions, IdVector<PartitionId, Shard>& shards,
            Nics& nics, Executor& executor, LinkLoads* loads, const EngineHooks& hooks);

  void start(PartitionId home, Ticket ticket, Label label, const TransferList& list) override;
  // At the start of a window: what exchange() handed over.
  void resume(Shard& shard);
  // After each event of the hosts. Returns whether the executor has got a ticket back.
  bool follow_up(Shard& shard);
  void finish_nvlink(Shard& shard, std::uint32_t tag);

  // Between windows. Returns the partitions that have new work.
  PartitionSet exchange(PartitionSet ran, Time now);
  void set_health(const Health& health) { health_ = health; }
  // Of every edge, in seconds.
  [[nodiscard]] std::vector<float> completion_times() const;

 private:
  using RequestId = Id<struct PacketRequestTag>;
  struct Request {
    Ticket ticket;
    std::size_t edges_left;
  };
  struct EdgeRun {
    Edge edge;
    Label label;
    PartitionId home;
    RequestId request;
    Time start = {};
    EdgeRunId next = {};
    std::uint64_t steps = 1;
    std::uint64_t feeding_steps = 0;  // the first so many, which the next edge waits for
    std::uint64_t head_start = 1;     // steps that wait for nothing
    std::uint32_t inputs_per_step = 1;
    std::uint64_t inputs = 0;
    std::uint64_t posted = 0;
    std::uint64_t unfinished = 0;  // messages
  };
  struct Handover {
    std::vector<Edge> edges;
    std::uint64_t steps;
    Label label;
    RequestId request;
  };
  struct alignas(64) Home {
    Pool<RequestId, Request> requests;
    Pool<EdgeRunId, EdgeRun> runs;
    std::vector<Ticket> returned;
    std::vector<float> completion_times;
    // For exchange(), and from it.
    std::vector<Handover> handovers;
    std::vector<std::pair<PartitionId, RequestId>> ended_elsewhere;
    std::vector<EdgeRecord> records;
    std::vector<EdgeRunId> starting;
  };

  EdgeRunId add_run(const EdgeRun& run);
  void hand_over(PartitionId home, const Handover& handover, Time now, PartitionSet& woken);
  void post_steps(Shard& shard, EdgeRunId id);
  void send_over_nvlink(Shard& shard, EdgeRunId id, Bytes bytes, bool feeds);
  void finish_message(Shard& shard, EdgeRunId id);
  void end_edge(PartitionId home, RequestId request);
  void count_nvlink(const EdgeRun& run, GpuId from, GpuId to, Bytes bytes);
  [[nodiscard]] std::uint32_t stripes(const Edge& edge) const { return nics_.edges().stripes(edge); }

  const Fabric& fabric_;
  Transport transport_;
  Health health_;
  const Partitions& partitions_;
  IdVector<PartitionId, Shard>& shards_;
  Nics& nics_;
  Executor& executor_;
  LinkLoads* loads_;
  const EngineHooks& hooks_;
  IdVector<PartitionId, Home> homes_;
  IdVector<GpuId, std::array<Time, 2>> nvlink_busy_until_;  // out and in
};

}  // namespace closim
