// Works out a job's figures from when it ended.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/run/run.hpp"
#include "workloads/jobs/job.hpp"

namespace closim::inline analysis {

TrainingOutcome training_outcome(const TrainingSpec& spec, const PlacedJob& job, const JobEnd& end,
                                 const GpuSpec& gpu);

// The fields that compare it with other passes are left for the caller.
JobResult summarize_job(const JobSpec& spec, JobId id, const RunRecord& record);

}  // namespace closim::inline analysis
