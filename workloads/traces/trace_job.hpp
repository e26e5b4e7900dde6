// Trace jobs: a recorded run, replayed in a closed loop. Each operation starts when those that it
// waits for have ended in the simulation, not at its recorded time.
#pragma once

#include <memory>

#include "base/section.hpp"
#include "workloads/traces/host_ranks.hpp"
#include "workloads/traces/trace_cache.hpp"

namespace closim::inline traces {

struct TraceSpec {
  std::uint32_t ranks = 0;  // its GPUs
  std::shared_ptr<const Trace> trace;
  bool sends_with_nccl = true;          // a GOAL trace has already chosen its NICs
  std::optional<HostRanks> hosts = {};  // if the trace's ranks are hosts
};

const Schema& trace_schema();

// Whether the trace may fill as many GPUs as it is offered.
bool trace_takes_any_size(Section& section);

TraceSpec read_trace(Section section, Section placement, const HostSpec& host, std::uint32_t offered,
                     TraceCache& cache, Warnings& warnings);

Workload build_workload(const TraceSpec& spec, const JobContext& context);

}  // namespace closim::inline traces
