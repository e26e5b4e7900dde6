// DualPipe (deepseek-ai/DualPipe): microbatches enter the pipeline from both ends, so each stage holds an
// early and a late chunk, and pairs a forward pass of one with a backward pass of the other.
#pragma once

#include <array>

#include "workloads/schedules/schedule.hpp"

namespace closim::inline schedules {

// A stage as DualPipe sees it. Index 0 is its early chunk, and 1 its late one.
struct DualPipeStage {
  std::uint32_t place;         // its distance from the nearer end
  std::uint32_t chunks;        // of the whole model
  std::uint32_t microbatches;  // that pass through each of its two chunks
  std::array<std::uint32_t, 2> first_microbatch;
};

std::vector<Pass> dualpipe_order(const DualPipeStage& stage);

std::vector<Pass> dualpipe_passes(const Pipeline& pipeline, std::uint32_t stage);
std::uint32_t dualpipe_stage(const Pipeline& pipeline, std::uint32_t chunk, std::uint32_t microbatch);

}  // namespace closim::inline schedules
