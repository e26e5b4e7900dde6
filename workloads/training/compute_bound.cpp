#include "workloads/training/compute_bound.hpp"

namespace closim::inline training {

ComputeBound::ComputeBound(const TrainingSpec& spec, const GpuSpec& gpu, const FoldedAllreduces& folded) {
  const CostModel costs(spec, gpu, false, 1);
  for (const Slice& slice : cut_model(spec.model.layers, spec.chunks())) {
    const ComputeCost cost = costs.of(slice).total();
    const double allreduces = folded_seconds(spec, folded, slice);
    chunks_.push_back({cost.of(PassKind::forward) + allreduces, cost.of(PassKind::backward) + allreduces});
  }
}

// A stage waits for the first microbatch to reach it, and then does all its own passes. Unless it can put
// weight gradients off, its last pass must then go back through the chunks before it.
double ComputeBound::step_seconds(const TrainingSpec& spec) const {
  CLOSIM_ASSERT(spec.chunks() == chunks_.size());
  const Schedule& schedule = *spec.schedule;
  const Pipeline pipeline = spec.pipeline();
  std::vector<double> idle(spec.pp, std::numeric_limits<double>::infinity());
  std::vector<double> busy(spec.pp);
  for (std::uint32_t direction = 0; direction < schedule.directions; ++direction) {
    double before = 0;
    for (std::uint32_t index = 0; index < chunks_.size(); ++index) {
      const Chunk& chunk = chunks_[index];
      const std::uint32_t stage = schedule.stage_of(pipeline, index, direction * (pipeline.microbatches - 1));
      idle[stage] = std::min(idle[stage], before);
      busy[stage] += (chunk.forward + chunk.backward) * pipeline.microbatches / schedule.directions;
      before += chunk.forward + (schedule.splits_backward ? 0 : chunk.backward);
    }
  }
  // Later steps of a run may overlap the idle time.
  return std::transform_reduce(
      idle.begin(), idle.end(), busy.begin(), 0.0, [](double a, double b) { return std::max(a, b); },
      [&](double waits, double works) { return waits / spec.iterations + works; });
}

}  // namespace closim::inline training
