// The flow engine: transfers share links max-min fairly, and time jumps from one change of rates to the next.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/executor/executor.hpp"
#include "sim/fault_timeline.hpp"
#include "sim/flow/flow_network.hpp"
#include "sim/link_loads.hpp"

namespace closim {

struct EngineRun {
  std::vector<JobEnd> ends;  // in the order of the jobs
  double seconds = 0;        // from the first event to the last, less the time spent in hooks
  std::uint64_t events = 0;
  std::uint64_t flows = 0;
};

struct FlowOptions {
  Limits limits = Limits::all_links;
  LinkLoads* loads = nullptr;         // to count into
  FaultTimeline* timeline = nullptr;  // if the network changes during the run
  EngineHooks hooks = {};
};

// Throws a StuckError if the jobs cannot finish.
EngineRun run_flow_engine(std::span<const PlacedJob> jobs, const Network& network,
                          const FlowOptions& options = {});

}  // namespace closim
