// Pipeline schedules: the order in which each stage runs its passes. The model is cut into consecutive
// chunks, and a pass takes one microbatch through one chunk. A new schedule is a file here and a row in
// all_schedules().
#pragma once

#include "base/standard.hpp"

namespace closim::inline schedules {

// A backward pass is an input gradient, which the stage before waits for, and a weight gradient, which only
// the optimizer does. A schedule may run the two apart.
enum class PassKind : std::uint8_t { forward, backward, input_gradient, weight_gradient };

constexpr bool makes_weight_gradient(PassKind kind) {
  return kind == PassKind::backward || kind == PassKind::weight_gradient;
}

struct Pass {
  PassKind kind;
  std::uint32_t microbatch;
  std::uint32_t chunk;  // of the whole model, from the embedding on
  bool paired = false;  // a forward pass that runs together with the next pass, which is a backward one
};

struct Pipeline {
  std::uint32_t stages;
  std::uint32_t chunks;  // of the whole model
  std::uint32_t microbatches;
  bool overlaps;  // one pass's expert all-to-alls are to hide behind another's compute
};

struct Schedule {
  std::string_view name;
  std::vector<Pass> (*passes)(const Pipeline& pipeline, std::uint32_t stage);
  std::uint32_t (*stage_of)(const Pipeline& pipeline, std::uint32_t chunk, std::uint32_t microbatch);
  std::uint32_t chunks_per_stage = 0;  // the model's chunks over the stages; 0 if the job chooses
  std::uint32_t least_microbatches_per_stage = 0;
  bool always_pairs = false;
  // With 2, half the microbatches enter at the last stage, and stages s and stages - 1 - s hold the same
  // chunks.
  std::uint32_t directions = 1;
  bool splits_backward = true;  // into the input gradient and the weight gradient
};

std::span<const Schedule> all_schedules();

// For that table. Each is described in the file of its name, and DualPipeV in dualpipe.cpp.
std::vector<Pass> one_f_one_b_passes(const Pipeline& pipeline, std::uint32_t stage);
std::vector<Pass> zero_bubble_passes(const Pipeline& pipeline, std::uint32_t stage);
std::vector<Pass> dualpipe_passes(const Pipeline& pipeline, std::uint32_t stage);
std::uint32_t dualpipe_stage(const Pipeline& pipeline, std::uint32_t chunk, std::uint32_t microbatch);
std::vector<Pass> dualpipe_v_passes(const Pipeline& pipeline, std::uint32_t stage);
std::uint32_t dualpipe_v_stage(const Pipeline& pipeline, std::uint32_t chunk, std::uint32_t microbatch);

}  // namespace closim::inline schedules
