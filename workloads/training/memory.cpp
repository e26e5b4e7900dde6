// Estimates the GPU memory that a training job needs.
#include "workloads/training/sizes.hpp"

namespace closim::inline training {
namespace {

// Adam keeps a 4-byte copy of each weight, and two moments.
constexpr double optimizer_bytes = 12;

// What one microbatch keeps for its backward pass. After Korthikanti et al. 2022, section 4, whose layer
// keeps 34 bytes for each token and unit of width. Light recomputation keeps only the inputs of norms, of
// activation functions and of latent attention's up-projections, as DeepSeek-V3 does (arXiv:2412.19437,
// section 3.2.3).
double kept_bytes(const TrainingSpec& spec, const Slice& slice, bool light) {
  const Model& model = spec.model;
  const double tokens = own_tokens(spec);
  const double residual =
      slice.layers * (spec.sequence_parallel ? tokens : group_tokens(spec)) * model.hidden;
  if (spec.recompute == Recompute::full) return residual * bf16_bytes;
  const double scores =
      spec.flash_attention || spec.recompute == Recompute::selective ? 0 : 2.5 * model.heads * spec.sequence;
  double attention = slice.layers * scores;
  for (const Layer& layer : model.slice(slice.first, slice.layers)) {
    attention +=
        (light && layer.q_rank > 0 ? layer.q_rank : layer.query_width()) +
        (light && layer.kv_rank > 0 ? layer.kv_rank + layer.rope_width : layer.keys_and_values_width()) +
        layer.output_width();
  }
  const double visits = 1.0 * model.top_k * model.expert_layers(slice.first, slice.layers);
  const double feed_forward = ((model.gated ? 3 : 2) - (light ? 1 : 0)) *
                              (model.shared_width(slice.first, slice.layers) + visits * model.expert_ffn);
  const double dispatched =
      visits * model.expert_hidden * (spec.precision == Precision::bf16 ? bf16_bytes : 1);
  return bf16_bytes * ((light ? 2 : 5) * residual + tokens * (attention + feed_forward)) +
         tokens * dispatched;
}

MemoryNeed stage_need(const TrainingSpec& spec, const std::vector<Slice>& cut, std::uint32_t stage,
                      bool light) {
  MemoryNeed need{.light_recompute = light};
  std::map<std::uint32_t, double> kept_by_chunk;
  double kept = 0;
  for (const Pass& pass : spec.schedule->passes(spec.pipeline(), stage)) {
    const auto [chunk, is_new] = kept_by_chunk.try_emplace(pass.chunk);
    if (is_new) chunk->second = kept_bytes(spec, cut[pass.chunk], light);
    if (pass.kind == PassKind::forward) kept += chunk->second;
    if (makes_weight_gradient(pass.kind)) kept -= chunk->second;
    need.activations = std::max(need.activations, kept);
  }
  for (const auto& [chunk, bytes] : kept_by_chunk) {
    const Slice& slice = cut[chunk];
    const auto held = [&](std::uint32_t sharded_from) {
      return spec.zero_within_step() < sharded_from
                 ? held_parameters(spec, slice) + held_expert_parameters(spec, slice)
                 : sharded_parameters(spec, slice);
    };
    need.optimizer += optimizer_bytes * held(1);
    need.weights += spec.gradient_bytes * held(2) + bf16_bytes * held(3);
  }
  return need;
}

MemoryNeed fullest_stage_need(const TrainingSpec& spec, bool light) {
  const std::vector<Slice> cut = cut_model(spec.model.layers, spec.chunks());
  MemoryNeed most;
  for (std::uint32_t stage = 0; stage < spec.pp; ++stage) {
    if (const MemoryNeed need = stage_need(spec, cut, stage, light); need.total() > most.total()) most = need;
  }
  return most;
}

}  // namespace

MemoryNeed memory_need(const TrainingSpec& spec, const GpuSpec& gpu) {
  const bool always = spec.light_recompute == LightRecompute::always ||
                      (spec.recompute == Recompute::selective && spec.framework->selective_matmuls > 0);
  const MemoryNeed need = fullest_stage_need(spec, always);
  if (always || spec.light_recompute == LightRecompute::never || need.total() <= gpu.memory.real())
    return need;
  const MemoryNeed lighter = fullest_stage_need(spec, true);
  return lighter.total() <= gpu.memory.real() ? lighter : need;
}

}  // namespace closim::inline training
