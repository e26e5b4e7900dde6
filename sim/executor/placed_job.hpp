// A job that is ready to run: its programs, and the GPU of each rank.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "sim/engine.hpp"
#include "workloads/program.hpp"

namespace closim {

struct PlacedJob {
  JobId id;
  std::string name;
  Time start;
  std::vector<GpuId> gpus;
  Workload workload;

  [[nodiscard]] GpuId gpu(TeamId team, std::uint32_t lane) const {
    return gpus[team.value * workload.lanes + lane];
  }
  // Searches, so it is for messages only.
  [[nodiscard]] std::uint32_t rank_of(GpuId gpu) const {
    return static_cast<std::uint32_t>(std::ranges::find(gpus, gpu) - gpus.begin());
  }
  [[nodiscard]] const Program& program(TeamId team) const {
    return workload.programs[workload.program_of[team]];
  }
};

}  // namespace closim
