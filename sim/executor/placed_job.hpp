// A job that is ready to run: its programs, and the GPU of each rank.
#pragma once

#include "workloads/program/program.hpp"

namespace closim::inline executor {

using JobId = Id<struct JobTag>;

// Whose traffic a transfer is.
struct Label {
  JobId job;
  Purpose purpose = {};
};

struct PlacedJob {
  JobId id;
  std::string name;
  Time start;  // at the earliest
  std::vector<GpuId> gpus;
  Workload workload;
  std::vector<JobId> follows = {};  // the jobs whose GPUs it takes over, and so waits for

  [[nodiscard]] bool repeats() const { return workload.repeat_period.has_value(); }
  [[nodiscard]] GpuId gpu(TpGroupId tp_group, std::uint32_t tp_rank) const {
    return gpus[tp_group.value * workload.tp_size + tp_rank];
  }
  // Searches, so it is for messages only.
  [[nodiscard]] std::uint32_t rank_of(GpuId gpu) const {
    return static_cast<std::uint32_t>(std::ranges::find(gpus, gpu) - gpus.begin());
  }
  [[nodiscard]] const Program& program(TpGroupId tp_group) const {
    return workload.programs[workload.program_of[tp_group]];
  }
};

// Jobs repeat until the others end, so with no others they run once.
inline bool has_background(std::span<const PlacedJob> jobs) {
  return std::ranges::any_of(jobs, &PlacedJob::repeats) && !std::ranges::all_of(jobs, &PlacedJob::repeats);
}

}  // namespace closim::inline executor
