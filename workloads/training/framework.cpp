#include "workloads/training/framework.hpp"

namespace closim::inline training {
namespace {

double sixteen_buckets_per_stage(const BucketedChunk& chunk) {
  return chunk.overlap ? std::min(16 / chunk.chunks_on_stage, chunk.layers) : 1;
}

// Later chunks reduce while earlier ones still compute, so only the first is cut. A bucket holds whole
// matrices, of which a layer has four.
double megatron_buckets(const BucketedChunk& chunk) {
  if (!chunk.first || !chunk.overlap) return 1;
  return std::min(chunk.parameters / std::max(40e6, 1e6 * chunk.replicas), 4.0 * chunk.layers);
}

double bucket_per_layer(const BucketedChunk& chunk) { return chunk.layers; }

double deepspeed_buckets(const BucketedChunk& chunk) { return std::ceil(chunk.parameters / 500e6); }

}  // namespace

std::span<const Framework> frameworks() {
  static constexpr std::array<Framework, 3> table = {{
      // NVIDIA/Megatron-LM@d98e8a6: parallel_state.py, distributed_data_parallel.py, schedules.py,
      // transformer_config.py and fused_a2a.py. The distributed optimizer and the overlaps are on, as in
      // Megatron-Bridge's recipes.
      {.name = "megatron",
       .buckets = megatron_buckets,
       .rank_order = "tp-cp-ep-dp-pp",
       .gradient_precision = "fp32",
       .dispatches_fp8 = false,
       .dispatcher = "alltoall",
       .overlaps_shared_experts = false,
       .pipeline_sends = PipelineSends::overlap_if_interleaved,
       .splits_pipeline_messages = false,
       .always_folds_experts = true},
      // pytorch/torchtitan@9dec370: parallel_dims.py and parallelize_llama.py, and @b5bcd76: trainer.py. Its
      // selective recomputation
      // drops every second matrix product, which in a Llama layer is 37% of their work.
      {.name = "torchtitan",
       .buckets = bucket_per_layer,
       .rank_order = "tp-cp-ep-dp-pp",
       .gradient_precision = "fp32",
       .zero = "3",
       .overlaps_tensor = false,
       .dispatches_fp8 = false,
       .dispatcher = "alltoall",
       .overlaps_shared_experts = false,
       .splits_experts = false,
       .splits_pipeline_messages = false,
       .always_folds_experts = true,
       .syncs_every_microbatch = true,
       .pipeline_keeps_weights = true,
       .uses_torch_attention = true,
       .selective_matmuls = 0.37},
      // deepspeedai/DeepSpeed: runtime/zero/config.py, runtime/pipe/engine.py and moe/layer.py.
      {.name = "deepspeed",
       .buckets = deepspeed_buckets,
       .rank_order = "tp-cp-ep-dp-pp",
       .zero = "0",
       .overlaps_below_zero_3 = false,
       .overlaps_tensor = false,
       .dispatches_fp8 = false,
       .dispatcher = "alltoall",
       .overlaps_shared_experts = false,
       .splits_experts = false,
       .pipeline_sends = PipelineSends::block,
       .allreduces_gradients = true,
       .most_zero_in_pipeline = 1},
  }};
  return table;
}

const Framework& generic_framework() {
  static constexpr Framework framework{.name = "", .buckets = sixteen_buckets_per_stage};
  return framework;
}

}  // namespace closim::inline training
