#include "workloads/training/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace closim {
namespace {

constexpr double value_bytes = 2;

// Trips to memory in a forward pass, counted from the kernels of a layer.
constexpr double residual_trips = 10;  // two norms that read and write, two sums that read twice and write
constexpr double score_trips = 6.5;    // written, softmax, dropout with its one-byte mask, read
constexpr double logit_trips = 4;      // written, read and written by the loss, read

// Adam reads and writes three 4-byte states, reads a gradient and writes a weight.
constexpr double optimizer_bytes = 30;

// An estimate: the share of tensor-parallel time that hides behind matrix products when they are pipelined.
constexpr double tensor_overlap = 0.5;

Bytes whole_bytes(double bytes) { return Bytes{std::llround(std::min(bytes, 0x1p53))}; }

// The query-key and score-value products of a layer for one token, with no causal mask.
double attention_flops(const TrainingSpec& spec) { return 4.0 * spec.sequence * spec.model.hidden; }

}  // namespace

CostModel::CostModel(const TrainingSpec& spec, const GpuSpec& gpu, const ScaleUpCost& scale_up)
    : spec_(spec),
      model_(spec.model),
      gpu_(gpu),
      scale_up_(scale_up),
      tokens_(static_cast<double>(spec.micro_batch) * spec.sequence / spec.cp) {}

double CostModel::layer_seconds(bool forward) const {
  const double share = tokens_ / spec_.tp;
  const double per_value = value_bytes / gpu_.memory_bandwidth.bytes_per_second();
  const double matmul =
      2 * share * model_.layer_parameters() / (peak_flops(spec_, gpu_) * gpu_.matmul_efficiency);
  const double elementwise =
      per_value * (residual_trips * model_.hidden * (spec_.sequence_parallel ? share : tokens_) +
                   (model_.gated ? 3.0 : 2.0) * model_.ffn * share);
  // Flash attention skips the masked half and keeps scores on the chip, but computes them again going
  // backward.
  const double attention =
      spec_.flash_attention
          ? share * attention_flops(spec_) / 2 / (gpu_.bf16_flops * gpu_.attention_efficiency)
          : share * (attention_flops(spec_) / (gpu_.bf16_flops * gpu_.matmul_efficiency) +
                     per_value * score_trips * model_.heads * spec_.sequence);
  const double one_forward = matmul + elementwise + attention;
  if (forward) return one_forward;
  const double backward = 2 * one_forward + (spec_.flash_attention ? attention / 2 : 0);
  if (spec_.recompute == Recompute::full) return backward + one_forward;
  return backward + (spec_.recompute == Recompute::selective && !spec_.flash_attention ? attention : 0);
}

Time CostModel::compute(const Slice& slice, bool forward) const {
  const double logits = slice.head ? tokens_ * model_.vocab / spec_.tp : 0;
  const double head = logits * (2 * model_.hidden / (gpu_.bf16_flops * gpu_.matmul_efficiency) +
                                logit_trips * value_bytes / gpu_.memory_bandwidth.bytes_per_second());
  return Time::from_seconds(slice.layers * layer_seconds(forward) + (forward ? 1 : 2) * head);
}

Time CostModel::optimizer(const Slice& slice) const {
  const double owned = parameters(slice) / (spec_.zero > 0 ? spec_.replicas() : 1);
  return Time::from_seconds(owned * optimizer_bytes / gpu_.memory_bandwidth.bytes_per_second());
}

std::uint32_t CostModel::tensor_allreduces(const Slice& slice, bool forward) const {
  if (spec_.tp == 1) return 0;
  return slice.layers * (!forward && spec_.recompute == Recompute::full ? 4 : 2);
}

Time CostModel::tensor_time(const Slice& slice, bool forward) const {
  const double ring_step =
      activations().real() / spec_.tp / (gpu_.nvlink_speed.bytes_per_second() * scale_up_.efficiency) +
      scale_up_.latency.seconds();
  const double exposed = spec_.overlap && spec_.sequence_parallel ? 1 - tensor_overlap : 1;
  return Time::from_seconds(tensor_allreduces(slice, forward) * 2.0 * (spec_.tp - 1) * ring_step * exposed);
}

Bytes CostModel::activations() const { return whole_bytes(tokens_ * model_.hidden * value_bytes); }

Bytes CostModel::keys_and_values() const {
  // With more tensor-parallel ranks than key heads, each rank keeps a copy of one head.
  const double width = model_.kv_width() / std::min(spec_.tp, model_.kv_heads);
  return whole_bytes(tokens_ * spec_.cp * 2 * width * value_bytes);
}

double CostModel::parameters(const Slice& slice) const {
  const double tables = (slice.embedding ? 1 : 0) + (slice.head ? 1 : 0);
  return (slice.layers * model_.layer_parameters() + tables * model_.embedding_parameters()) / spec_.tp;
}

Bytes CostModel::weights(const Slice& slice) const { return whole_bytes(parameters(slice) * value_bytes); }

Bytes CostModel::gradients(const Slice& slice) const {
  return whole_bytes(parameters(slice) * spec_.gradient_bytes);
}

double model_flops(const TrainingSpec& spec) {
  const Model& model = spec.model;
  const double forward_per_token = model.layers * (2 * model.layer_parameters() + attention_flops(spec) / 2) +
                                   2 * model.embedding_parameters();
  return 3 * forward_per_token * spec.sequence * spec.global_batch;
}

double peak_flops(const TrainingSpec& spec, const GpuSpec& gpu) {
  return spec.precision == Precision::fp8 ? gpu.fp8_flops : gpu.bf16_flops;
}

}  // namespace closim
