// 1F1B: after a warm-up of forward passes, a stage alternates one forward and one backward pass. With several
// chunks on each stage it is interleaved. From Narayanan et al., SC21, and Megatron-Core's schedules.py.

#include "base/assert.hpp"
#include "base/ids.hpp"
#include "workloads/schedules/schedule.hpp"

namespace closim::inline schedules {

std::vector<Pass> one_f_one_b_passes(const Pipeline& pipeline, std::uint32_t stage) {
  CLOSIM_ASSERT(stage < pipeline.stages && pipeline.chunks % pipeline.stages == 0);
  // Microbatches go through each chunk in groups of `stages`. A remainder is spread over the groups, because
  // a short group would leave a stage waiting for its own later work.
  const std::uint32_t groups = std::max(pipeline.microbatches / pipeline.stages, 1U);
  const auto group_size = [&](std::uint32_t group) {
    return pipeline.microbatches / groups + (group < pipeline.microbatches % groups ? 1 : 0);
  };
  const std::uint32_t own_chunks = pipeline.chunks / pipeline.stages;
  std::vector<Pass> forward;
  std::vector<Pass> backward;
  for (std::uint32_t group = 0, first = 0; group < groups; ++group) {
    for (std::uint32_t chunk = 0; chunk < own_chunks; ++chunk) {
      for (std::uint32_t microbatch = first; microbatch < first + group_size(group); ++microbatch) {
        forward.push_back({PassKind::forward, microbatch, chunk * pipeline.stages + stage});
        backward.push_back(
            {PassKind::backward, microbatch, (own_chunks - 1 - chunk) * pipeline.stages + stage});
      }
    }
    first += group_size(group);
  }

  // Two passes that overlap cannot depend on each other, which takes the longer warm-up and one pass more.
  const std::uint32_t later_stages = pipeline.stages - 1 - stage;
  const std::uint32_t warm_up =
      std::min(size32(forward),
               own_chunks == 1 && !pipeline.overlaps
                   ? later_stages
                   : 2 * later_stages + (own_chunks - 1) * group_size(0) + (pipeline.overlaps ? 1 : 0));
  std::vector<Pass> passes(forward.begin(), forward.begin() + warm_up);
  for (std::size_t i = 0; i < backward.size(); ++i) {
    if (i + warm_up < forward.size()) {
      passes.push_back(forward[i + warm_up]);
      passes.back().paired = pipeline.overlaps;
    }
    passes.push_back(backward[i]);
  }
  return passes;
}

}  // namespace closim::inline schedules
