// A release of the training software. Its kernels for experts have changed far more from one release to the
// next than GPUs have, so their figures are stored with the release, and GPUs are compared under one.
#pragma once

#include "topology/fabric/hardware.hpp"

namespace closim::inline training {

struct Software {
  struct Kernels {
    double expert_efficiency = 1;
    double expert_overhead_us = 0;
  };

  std::array<Kernels, 4> by_generation = {};

  // With this release's figures for those that it has none of its own for.
  [[nodiscard]] GpuSpec running_on(GpuSpec gpu) const;
};

const Schema& software_schema();
Software read_software(Section section);

}  // namespace closim::inline training
