// Finds the fastest layout of a training job on one cluster. docs/models.md gives the method.
#pragma once

#include "sim/layout/layout_space.hpp"
#include "sim/study/outcome.hpp"
#include "sim/study/study.hpp"

namespace closim::inline layout {

// It has a spread over seeds if the hashes could change its rank.
struct TimedLayout : Outcome {
  Layout layout;
  TrainingOutcome step;
  double lower_bound_s = 0;
  double work = 0;  // that its simulation took
};

// How many layouts ended each way.
struct LayoutCounts {
  std::uint64_t simulated = 0;
  std::uint64_t too_large = 0;       // for the GPU's memory
  std::uint64_t compute_bound = 0;   // their computing alone takes longer than the best
  std::uint64_t pipeline_bound = 0;  // one pipeline alone does
  std::uint64_t needless_recompute = 0;
  std::uint64_t failed = 0;
  std::uint64_t left = 0;  // the search ended before it could rule them out

  CLOSIM_FIELDS(simulated, too_large, compute_bound, pipeline_bound, needless_recompute, failed, left)
};

struct LayoutResult {
  std::vector<TimedLayout> layouts;  // those that were simulated, the fastest first
  LayoutCounts counts;
  std::optional<double> least_bound_left_s;
  double least_memory_bytes = 0;  // of those that are too large
  std::string first_failure;
  bool seeds_untried = false;  // another seed could change the winner, and trying that would take too long
  // The job as it is written. It has no outcome if it does not fit.
  std::optional<TrainingOutcome> given;
  double given_memory_bytes = 0;
  double gpu_memory_bytes = 0;
};

struct LayoutGoal {
  // A layout that is no faster is of no use. Without it, the search also times a few runners-up, and the job
  // as it is written.
  std::optional<double> step_time_s = {};
  bool finds_all = false;  // that are faster than that, and not only the fastest
  // Names the design whose layout this is. Its study then reports the progress, and divides designs among its
  // shards.
  std::string design = {};
};

LayoutResult search_layouts(const LayoutSpace& space, const Cluster& cluster, const LayoutGoal& goal,
                            Study& study);

}  // namespace closim::inline layout
