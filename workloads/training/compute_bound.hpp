// A lower bound on a step's time from computing alone, as if every message arrived at once.
#pragma once

#include "workloads/training/pass_tasks.hpp"

namespace closim::inline training {

class ComputeBound {
 public:
  ComputeBound(const TrainingSpec& spec, const GpuSpec& gpu, const FoldedAllreduces& folded);

  // `spec` may differ from the first in its schedule, if the chunks stay the same, and in what does not
  // change compute.
  [[nodiscard]] double step_seconds(const TrainingSpec& spec) const;

 private:
  // Seconds for one microbatch.
  struct Chunk {
    double forward;
    double backward;
  };
  std::vector<Chunk> chunks_;
};

}  // namespace closim::inline training
