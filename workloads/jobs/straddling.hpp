// The groups of ranks that should not straddle NVLink domains, and the replicas that should not straddle
// sites.
#pragma once

#include <vector>

#include "workloads/jobs/job.hpp"

namespace closim::inline jobs {

// The segments that keep the job's groups on as few NVLink domains as can hold them, the largest first: those
// of its expert groups and its tensor groups, or in racks those of a collective's communicators.
std::vector<std::uint32_t> group_segments(const JobSpec& job);

// Those that its placement asks for.
std::vector<std::uint32_t> wanted_segments(const JobSpec& job);

// The consecutive ranks that hold one copy of a model, experts included; 1 if there are none such.
std::uint32_t replica_ranks(const JobSpec& job);
void warn_of_split_replicas(const JobSpec& job, const JobContext& context);

}  // namespace closim::inline jobs
