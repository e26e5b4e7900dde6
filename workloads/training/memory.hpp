// Estimates the GPU memory that a training job needs.
#pragma once

#include "workloads/training/training_spec.hpp"

namespace closim::inline training {

// On a GPU of the fullest stage, in bytes. Buffers and fragmentation come on top.
struct MemoryNeed {
  double weights = 0;  // with their gradients
  double optimizer = 0;
  double activations = 0;
  bool light_recompute = false;  // whether the job drops the activations that are cheap to compute again

  [[nodiscard]] double total() const { return weights + optimizer + activations; }
};

MemoryNeed memory_need(const TrainingSpec& spec, const GpuSpec& gpu);

}  // namespace closim::inline training
