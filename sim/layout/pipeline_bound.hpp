// A lower bound on a training job's time: the longest chain of operations through one of its pipelines, with
// each call as fast as it runs with the fabric to itself. The rest of the job can only add traffic and late
// arrivals.
#pragma once

#include <unordered_map>

#include "sim/executor/placed_job.hpp"
#include "sim/network/cluster.hpp"

namespace closim::inline layout {

// The time of each call alone, by a hash of the call and its GPUs.
using CallTimes = std::unordered_map<std::uint64_t, Time>;

// Work is counted in the unit of placing one GPU or walking one operation. This is for each GPU of a call
// that is simulated, from profiles of large searches.
constexpr std::uint64_t work_per_probed_gpu = 20;

struct PipelineBound {
  Time time = {};
  bool tight = false;        // it counts every call
  CallTimes new_calls = {};  // that had to be simulated
  std::uint64_t work = 0;    // that it took
};

// It simulates no call if the known ones alone give a bound of `enough`. The job need not be tuned, and
// `host` is the one that it sees.
PipelineBound bound_pipeline(const Cluster& cluster, const HostSpec& host, const PlacedJob& job,
                             const CallTimes& known, Time enough);

}  // namespace closim::inline layout
