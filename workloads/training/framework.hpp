// What training frameworks do differently from each other. framework.cpp cites the source of each.
#pragma once

#include "base/standard.hpp"

namespace closim::inline training {

// A chunk of the model, whose gradients are to be reduced in buckets.
struct BucketedChunk {
  double parameters;  // on one GPU
  std::uint32_t layers;
  std::uint32_t replicas;
  std::uint32_t chunks_on_stage;
  bool first;  // of the whole model
  bool overlap;
};

enum class PipelineSends : std::uint8_t { overlap, overlap_if_interleaved, block };

struct Framework {
  std::string_view name;
  double (*buckets)(const BucketedChunk& chunk);  // rounded down, and at least 1 counts

  // Defaults of the job's keys.
  std::string_view rank_order = "tp-cp-ep-pp-dp";
  std::string_view gradient_precision = "bf16";
  std::string_view zero = "1";
  bool overlaps_below_zero_3 = true;
  bool overlaps_tensor = true;
  bool dispatches_fp8 = true;  // when the matrix products are FP8 or FP4
  std::string_view dispatcher = "deepep";
  bool overlaps_shared_experts = true;
  bool splits_experts = true;  // among the tensor-parallel ranks, when there is expert parallelism too

  PipelineSends pipeline_sends = PipelineSends::overlap;

  // Each tensor-parallel rank sends only its share of a pipeline message, even without sequence parallelism.
  bool splits_pipeline_messages = true;
  // An expert-parallel group takes in the context-parallel ranks before it takes in other replicas.
  bool always_folds_experts = false;
  // ZeRO 1 and 2 all-reduce whole gradients, where a reduce-scatter would do.
  bool allreduces_gradients = false;
  // Hybrid sharding all-reduces between copies after every microbatch, and not only after a step's last.
  bool syncs_every_microbatch = false;
  std::uint32_t most_zero_in_pipeline = 3;  // it refuses to start with more
  // In a pipeline, ZeRO 3 keeps whole weights and gradients from a step's first microbatch to its last.
  bool pipeline_keeps_weights = false;
  bool uses_torch_attention = false;
  // The share of a layer's matrix products that selective recomputation runs again. Above 0, it also runs the
  // norms and activation functions again.
  double selective_matmuls = 0;
};

std::span<const Framework> frameworks();
// For a job that names none.
const Framework& generic_framework();

}  // namespace closim::inline training
