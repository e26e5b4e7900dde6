// Works out a job's figures from when it ended.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/run/run.hpp"
#include "workloads/jobs/job.hpp"

namespace closim::inline analysis {

JobPart describe_job(const JobSpec& spec, JobId id, const RunRecord& record);

// The fields that compare it with other passes are left for the caller.
JobResult summarize_job(const JobSpec& spec, JobId id, const RunRecord& record);

}  // namespace closim::inline analysis
