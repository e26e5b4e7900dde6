// Groups of ranks that straddle racks. An NVL72 rack joins 72 GPUs by NVLink, so a job that fills racks with
// expert groups of 64 has its second group on two of them, and that group's all-to-alls cross the fabric.
#pragma once

#include <optional>

#include "workloads/jobs/job.hpp"

namespace closim {

// The `gpus_per_domain` that puts each of the job's tensor-parallel groups, expert groups or communicators
// on as few racks as can hold it. Nothing if the job's own placement does, or if NVLink joins only hosts.
std::optional<std::uint32_t> aligned_gpus_per_domain(const JobSpec& job, const HostSpec& host);

void warn_of_straddling(const JobSpec& job, const JobContext& context);

// The consecutive ranks that hold one copy of a model, experts included; 1 if there are none such.
std::uint32_t replica_ranks(const JobSpec& job);
void warn_of_split_replicas(const JobSpec& job, const JobContext& context);

}  // namespace closim
