// The flow engine: transfers share links max-min fairly, and time jumps from one change of rates to the next.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/executor/executor.hpp"
#include "sim/flow/flow_mapper.hpp"
#include "sim/link_loads.hpp"

namespace closim {

struct EngineRun {
  std::vector<JobEnd> ends;  // in the order of the jobs
  double seconds = 0;        // from the first event to the last, less the time spent in hooks
  std::uint64_t events = 0;
  std::uint64_t flows = 0;
};

// Counts into `loads`, if given. Throws a StuckError if the jobs cannot finish.
EngineRun run_flow_engine(std::span<const PlacedJob> jobs, const FlowNetwork& network, LinkLoads* loads,
                          const EngineHooks& hooks);

}  // namespace closim
