// A job that is ready to run: its programs, and the GPU of each rank.
#pragma once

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
  [[nodiscard]] const Program& program(TeamId team) const {
    return workload.programs[workload.program_of[team]];
  }
};

}  // namespace closim
