// Runs a trace whose ranks are hosts, as ATLAHS writes them: a message's `nic` picks a GPU with its NIC. Each
// host's GPUs form one TP group, so that they share the rank's program.
#pragma once

#include "workloads/traces/trace.hpp"

namespace closim::inline traces {

struct HostRanks {
  std::uint32_t gpus = 1;                 // that a rank takes on its host
  std::vector<std::uint32_t> gpu_of_nic;  // among those
  Location where;
};

// Throws an InputError if the hosts have too few NICs, or the placement leaves some out.
HostRanks read_host_ranks(const Trace& trace, const Location& trace_at, Section& placement,
                          const HostSpec& host, std::uint32_t offered, Warnings& warnings);

// Throws an InputError if a rank's GPUs are not on one host.
void spread_over_gpus(const HostRanks& hosts, const JobContext& context, Workload& workload);

}  // namespace closim::inline traces
