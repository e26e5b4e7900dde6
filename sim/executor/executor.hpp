// Replays the jobs' programs in a closed loop: an operation starts when those before it have ended.
//
// An engine owns the clock. At each instant it calls complete() and run() for the partitions that have work,
// on any threads, and then exchange(), which passes on what crosses partitions. It repeats that until no
// partition has work left at that instant.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/pool.hpp"
#include "sim/executor/call_plans.hpp"
#include "sim/executor/engine.hpp"
#include "sim/executor/job_end.hpp"
#include "sim/executor/pending_collectives.hpp"
#include "sim/executor/timer_queue.hpp"

namespace closim::inline executor {

class Executor {
 public:
  // The setup's jobs must outlive the executor.
  Executor(const EngineSetup& setup, const Engine& engine, std::uint32_t watched_tp_groups);

  // Whether most of the calls that the jobs make have signatures.
  [[nodiscard]] bool calls_repeat() const;

  [[nodiscard]] Time next_time(PartitionId partition) const { return states_[partition].timers.next(); }
  // Names the link that held a request back, before it is complete.
  void blame(PartitionId partition, WorkRequestId wr_id, LinkId link);
  void complete(PartitionId partition, WorkRequestId wr_id, Time now);
  void run(PartitionId partition, Time now, Engine& engine);
  // Returns the partitions that have new work.
  PartitionSet exchange(PartitionSet ran, Time now);

  // Between instants. The job starts nothing more, and its unfinished operations count as done.
  void cancel(JobId job, Time now);
  // Cancels the background jobs, if all the others have ended.
  void end_background(Engine& engine);

  [[nodiscard]] bool only_background_left() const { return has_background_ && finished(); }
  // Background jobs count in none of these.
  [[nodiscard]] bool finished() const { return ops_done() == ops_in_all_; }
  [[nodiscard]] std::uint64_t ops_done() const;
  [[nodiscard]] std::uint64_t ops_in_all() const { return ops_in_all_; }
  // In the order of the jobs. Throws a StuckError if any operation has not ended.
  [[nodiscard]] std::vector<JobEnd> job_ends() const;

 private:
  // What a work request stands for: an operation that waits for its time or for the engine, or a collective's
  // TP rank.
  struct Pending {
    Step step;
    Time since;
    CollectiveId collective;
    bool begun;
    PlanId plan = {};
    LinkId held_by = {};
  };
  struct Delivery {
    TpGroup* receiver;
    UnmatchedMessage entry;
  };
  struct Launch {
    CollectiveId collective;
    std::uint32_t tp_rank;
  };
  struct alignas(64) PartitionState {
    CallPlans plans;
    Pool<WorkRequestId, Pending> pending = {};
    TimerQueue<WorkRequestId> timers = {};
    // To do at this instant.
    std::vector<Step> ended = {};
    std::vector<Delivery> inbox = {};
    std::vector<Launch> launches = {};
    // For exchange().
    std::vector<Delivery> outbox = {};
    std::vector<Step> arrivals = {};
    std::vector<Step> ended_together = {};
    std::vector<std::pair<CollectiveId, LinkId>> tp_ranks_ended = {};

    std::uint64_t ops_done = 0;
    std::uint64_t ops_repeated = 0;
  };

  void add_tp_groups(const PlacedJob& job, const JobTraits& traits, const Partitions& partitions,
                     std::uint32_t watched);
  static WorkRequestId hold(PartitionState& state, const Pending& pending);
  static void compute(PartitionState& state, Step step, Time now);
  void begin(PartitionState& state, Step step, Time now, Engine& engine);
  void end(PartitionState& state, const Step& step, Time now, Engine& engine);
  [[nodiscard]] bool is_background(const PlacedJob& job) const { return has_background_ && job.repeats(); }
  void repeat(PartitionState& state, const Step& step, Time now);
  void begin_successors(PartitionState& state, const Step& step, Time now, Engine& engine);
  static void deliver(PartitionState& state, const Step& step, TpGroupId sender);
  static void match(PartitionState& state, TpGroup& tp_group, const UnmatchedMessage& entry, Time now);
  void launch(PartitionId id, Launch launch, Time now, Engine& engine);
  void start_phase(PartitionId id, Pending part, Engine& engine);
  void start_collective(CollectiveId id, PartitionSet& woken);
  void end_collective(CollectiveId id, LinkId held_by, Time now, PartitionSet& woken);
  void pass_end(const Step& step, PartitionSet& woken);

  const Fabric& fabric_;
  std::span<const PlacedJob> jobs_;
  bool has_background_;
  std::vector<JobTraits> traits_;
  std::vector<TpGroup> tp_groups_;  // job by job
  std::deque<TpGroup> lockstep_groups_;
  IdVector<PartitionId, PartitionState> states_;
  PendingCollectives collectives_;
  std::uint64_t ops_in_all_ = 0;
};

}  // namespace closim::inline executor
