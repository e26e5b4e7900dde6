// Times a scenario's jobs again and again on one fabric, while their sizes or the GPU's parameters change.
#pragma once

#include <vector>

#include "sim/setup.hpp"

namespace closim {

class JobTimer {
 public:
  explicit JobTimer(Scenario scenario);

  // Of the first job, on the packet engine if the scenario asks for that alone.
  Time time(const GpuSpec& gpu);

  JobSpec& job() { return scenario_.jobs.front(); }
  [[nodiscard]] const GpuSpec& gpu() const { return original_gpu_; }
  [[nodiscard]] const Setup& setup() const { return setup_; }

 private:
  Scenario scenario_;
  GpuSpec original_gpu_;
  Setup setup_;
};

}  // namespace closim
