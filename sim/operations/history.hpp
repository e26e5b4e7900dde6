// Simulates one seed's failures and repairs, and records when they stop or stall each job and what state the
// fabric is in. Nothing here depends on checkpoints or on step times, so one history serves for any of those.
#pragma once

#include "sim/operations/failure_stream.hpp"
#include "sim/operations/spares.hpp"

namespace closim::inline operations {

// What all seeds share.
struct Operations {
  // Throws an InputError if the fabric lacks the spares, or a part that the file of failures names.
  Operations(Cluster of_jobs, const RunSpec& run_spec, OperationsSpec operations_spec, FabricUse fabric_use,
             Warnings& warnings);

  Cluster cluster;
  const RunSpec& jobs;
  OperationsSpec spec;
  FabricUse use;
  Parts parts;
  Replay replay;
  SparePool pool;
};

struct Interruption {
  Duration at;
  Duration ready;  // when the job has all its hosts again, and its restart begins
  PartKind cause;
};

// The job makes no progress while connections retry, and then goes on.
struct JobStall {
  Duration from;
  Duration until;
  PartKind cause;
};

struct JobHistory {
  std::vector<Interruption> interruptions;
  std::vector<JobStall> stalls;  // they do not overlap
};

// The fabric and the placement from one change to the next.
struct Period {
  Duration from;
  std::uint64_t identity = 0;  // equal for equal states, and 0 for the healthy one
  bool all_wait = false;       // no job runs
  // What tells unlike states apart. See FabricState and Spares.
  float port_loss = 0;
  float uplink_loss = 0;
  std::uint32_t hosts_moved = 0;
  std::uint32_t cables_down = 0;
  PerEnum<PartKind, part_kind_names.size(), float> blame = {};  // each kind's share of any slowdown
};

struct History {
  IdVector<JobId, JobHistory> jobs;
  std::vector<Period> periods;
  PerPartKind failures = {};
  std::uint32_t failed_hosts = 0;
  std::uint32_t most_hosts_down = 0;
  double host_seconds_down = 0;
};

// All that the step time depends on.
struct DegradedState {
  std::vector<CableId> cables_down;
  IdVector<JobId, std::vector<GpuId>> gpus;  // none for a job that waits
};

// `spec` is that of `operations`, or one with fewer failures or unlimited spares.
History simulate_history(const Operations& operations, const OperationsSpec& spec, std::uint32_t seed);
// Fills in the states of some of a history's periods, by their indices. It is simulated again to find them.
void find_states(const Operations& operations, std::uint32_t seed,
                 const std::map<std::size_t, DegradedState*>& wanted);

// For each job, how often a failure would stop it if nothing else were down.
IdVector<JobId, double> interruptions_per_second(const Operations& operations);

}  // namespace closim::inline operations
