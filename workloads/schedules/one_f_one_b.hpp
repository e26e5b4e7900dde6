// 1F1B: after a warm-up of forward passes, a stage alternates one forward and one backward pass. With several
// chunks on each stage it is interleaved. From Narayanan et al., SC21, and Megatron-Core's schedules.py.
#pragma once

#include "workloads/schedules/schedule.hpp"

namespace closim::inline schedules {

std::vector<Pass> one_f_one_b_passes(const Pipeline& pipeline, std::uint32_t stage);

inline std::uint32_t round_robin_stage(const Pipeline& pipeline, std::uint32_t chunk,
                                       std::uint32_t /*microbatch*/) {
  return chunk % pipeline.stages;
}

}  // namespace closim::inline schedules
