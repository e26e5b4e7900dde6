// How a pipeline divides the model, and the order in which each stage runs its passes.
#pragma once

#include <cstdint>
#include <vector>

namespace closim {

// A run of consecutive parts of the model.
struct Slice {
  std::uint32_t layers = 0;
  bool embedding = false;
  bool head = false;
  std::uint32_t first = 0;  // its first layer's place in the model
};

// Layers that do not divide are cut unevenly, with the embedding and the head counting as a layer each.
std::vector<Slice> cut_model(std::uint32_t layers, std::uint32_t chunks);

// Into at most `most` slices of nearly equal layers.
std::vector<Slice> subdivide(const Slice& slice, std::uint32_t most);

struct Pass {
  bool forward;
  std::uint32_t microbatch;
  std::uint32_t chunk;  // among the stage's own; the model's chunk is chunk x stages + stage
};

// One forward, one backward (1F1B) after a warm-up, interleaved if a stage has several chunks (Narayanan et
// al., SC21).
std::vector<Pass> stage_schedule(std::uint32_t stage, std::uint32_t stages, std::uint32_t chunks,
                                 std::uint32_t microbatches);

}  // namespace closim
