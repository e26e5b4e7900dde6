#include "workloads/training/sizes.hpp"

namespace closim::inline training {
namespace {

// Each 128 values share a 4-byte scale.
constexpr double scaled_fp8_bytes = 1 + 4.0 / 128;

bool head_is_beside_embedding(const TrainingSpec& spec) {
  return spec.schedule->directions > 1 || spec.schedule->stage_of(spec.pipeline(), spec.chunks() - 1, 0) == 0;
}

}  // namespace

Bytes whole_bytes(double bytes) { return Bytes{std::llround(std::min(bytes, 0x1p53))}; }

double group_tokens(const TrainingSpec& spec) { return 1.0 * spec.micro_batch * spec.sequence / spec.cp; }

double own_tokens(const TrainingSpec& spec) { return group_tokens(spec) / spec.tp; }

Bytes activation_bytes(const TrainingSpec& spec) {
  return whole_bytes(group_tokens(spec) * spec.model.hidden * bf16_bytes);
}

Bytes pipeline_message_bytes(const TrainingSpec& spec) {
  return activation_bytes(spec) /
         (spec.sequence_parallel || spec.framework->splits_pipeline_messages ? spec.tp : 1);
}

// With more tensor-parallel ranks than key heads, each rank keeps a copy of one head.
Bytes key_and_value_bytes(const TrainingSpec& spec) {
  return whole_bytes(group_tokens(spec) * spec.cp * spec.model.keys_and_values_width() /
                     std::min(spec.tp, spec.model.kv_heads) * bf16_bytes);
}

Bytes routed_token_bytes(const TrainingSpec& spec, bool returning) {
  return whole_bytes(own_tokens(spec) * spec.model.expert_hidden *
                     (spec.fp8_dispatch && !returning ? scaled_fp8_bytes : bf16_bytes));
}

Bytes expert_activation_bytes(const TrainingSpec& spec) {
  return whole_bytes(routed_token_bytes(spec, true).real() * spec.expert_tp);
}

double routed_parameters(const TrainingSpec& spec, const Slice& slice) {
  const Model& model = spec.model;
  return model.expert_parameters() * model.experts * model.expert_layers(slice.first, slice.layers) /
         spec.ep / spec.expert_tp;
}

double held_parameters(const TrainingSpec& spec, const Slice& slice) {
  const Model& model = spec.model;
  const bool own_head = slice.head && !(model.tied && head_is_beside_embedding(spec));
  const double tables = (slice.embedding ? 1 : 0) + (own_head ? 1 : 0);
  return (model.shared_parameters(slice.first, slice.layers) + tables * model.embedding_parameters()) /
             spec.tp +
         (spec.experts_apart() ? 0 : routed_parameters(spec, slice));
}

double held_expert_parameters(const TrainingSpec& spec, const Slice& slice) {
  return spec.experts_apart() ? routed_parameters(spec, slice) : 0;
}

double sharded_parameters(const TrainingSpec& spec, const Slice& slice) {
  if (spec.zero == 0) return held_parameters(spec, slice) + held_expert_parameters(spec, slice);
  return held_parameters(spec, slice) / spec.replication().shard +
         held_expert_parameters(spec, slice) / spec.expert_replication().shard;
}

}  // namespace closim::inline training
