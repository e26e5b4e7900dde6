// The main loop of a pass: starts the jobs' drivers, and advances an engine from one thing that they or the
// faults wait for to the next.
#pragma once

#include "sim/executor/executor.hpp"
#include "sim/network/fault_timeline.hpp"

namespace closim::inline executor {

struct Execution {
  std::vector<JobEnd> ends;  // in the order of the jobs
  EngineTotals totals;
  double seconds = 0;  // of wall time, from the first event to the last
};

// `faults` may be null. Throws a StuckError if the jobs cannot finish.
Execution execute(const EngineSetup& setup, EngineFactory make_engine, FaultTimeline* faults = nullptr,
                  std::uint32_t watched_tp_groups = 0);

}  // namespace closim::inline executor
