// Runs the workloads that are submitted to it, in a closed loop: an operation starts when those before it
// have ended.
//
// An engine owns the clock. At each instant it calls complete() and run() for the partitions that have work,
// on any threads, and then exchange(), which passes on what crosses partitions. It repeats that until no
// partition has work left at that instant.
#pragma once

#include "sim/executor/call_plans.hpp"
#include "sim/executor/deadlock.hpp"
#include "sim/executor/engine.hpp"
#include "sim/executor/job_end.hpp"
#include "sim/executor/timer_queue.hpp"

namespace closim::inline executor {

class Executor {
 public:
  struct Ended {
    JobId job;
    SubmissionId submission;
    JobEnd end;
  };

  Executor(const EngineSetup& setup, const Engine& engine, std::uint32_t watched_tp_groups);

  // These are for between instants. A submission may start later, but not before now().
  SubmissionId submit(Submission submission, const Engine& engine);
  // Forgets the submissions that have ended, and gives them in the order of their ends.
  std::vector<Ended> take_ended();
  // How far a job's work that loops has come, as if it ended at `time`. Nothing may run afterward.
  JobEnd abandon(JobId job, Time time);
  // The engine stops when this holds, so that drivers hear of it.
  [[nodiscard]] bool has_ended_work() const { return !ended_.empty(); }
  // Of the last exchange().
  [[nodiscard]] Time now() const { return now_; }
  // Who waits for what.
  [[nodiscard]] std::string describe_waits() const { return describe_deadlock(running_, collectives_); }

  // Whether most of the calls submitted so far have signatures.
  [[nodiscard]] bool calls_repeat() const { return 2 * repeated_calls_ > calls_; }
  [[nodiscard]] bool has_run_gangs() const { return has_run_gangs_; }

  [[nodiscard]] Time next_time(PartitionId partition) const { return states_[partition].timers.next(); }
  // Names the link that held a request back, before it is complete.
  void blame(PartitionId partition, WorkRequestId wr_id, LinkId link);
  void complete(PartitionId partition, WorkRequestId wr_id, Time now);
  void run(PartitionId partition, Time now, Engine& engine);
  // Returns the partitions that have new work.
  PartitionSet exchange(PartitionSet ran, Time now);

  // Work that loops counts in neither.
  [[nodiscard]] std::uint64_t ops_done() const;
  [[nodiscard]] std::uint64_t ops_in_all() const { return ops_in_all_; }

 private:
  // What a work request stands for: an operation that waits for its time or for the engine, or a part of a
  // collective.
  struct Pending {
    Step step = {};
    Time since = {};
    CollectiveId collective = {};
    bool begun = false;
    PlanId plan = {};
    LinkId held_by = {};
  };
  struct Delivery {
    TpGroup* receiver;
    UnmatchedMessage entry;
  };
  struct Launch {
    CollectiveId collective;
    std::uint32_t part;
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
    std::vector<std::pair<CollectiveId, LinkId>> parts_ended = {};

    std::vector<Submission*> last_ops_ended = {};
    std::uint64_t ops_done = 0;
    std::uint64_t ops_repeated = 0;
  };

  void add_tp_groups(Submission& submission, const WorkloadTraits& traits,
                     const Partitions& partitions) const;
  static WorkRequestId hold(PartitionState& state, const Pending& pending);
  static void compute(PartitionState& state, Step step, Time now);
  void begin(PartitionState& state, Step step, Time now, Engine& engine);
  void end(PartitionState& state, const Step& step, Time now, Engine& engine);
  void repeat(PartitionState& state, const Step& step, Time now);
  void begin_successors(PartitionState& state, const Step& step, Time now, Engine& engine);
  static void deliver(PartitionState& state, const Step& step, TpGroupId sender);
  static void match(PartitionState& state, TpGroup& tp_group, const UnmatchedMessage& entry, Time now);
  void launch(PartitionId id, Launch launch, Time now, Engine& engine);
  void start_phase(PartitionId id, Pending part, Engine& engine);
  void start_collective(CollectiveId id, PartitionSet& woken);
  void end_collective(CollectiveId id, LinkId held_by, Time now, PartitionSet& woken);

  const Fabric& fabric_;
  bool takes_shortcuts_;
  bool forms_gangs_;
  std::uint32_t watched_tp_groups_;
  std::map<SubmissionId, Submission> running_;
  std::vector<const Submission*> ended_;
  SubmissionId next_id_{0};
  Time now_;
  bool has_run_gangs_ = false;
  std::uint64_t calls_ = 0;
  std::uint64_t repeated_calls_ = 0;
  IdVector<PartitionId, PartitionState> states_;
  PendingCollectives collectives_;
  std::uint64_t ops_in_all_ = 0;
};

}  // namespace closim::inline executor
