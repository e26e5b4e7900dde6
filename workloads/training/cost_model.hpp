// The time that one GPU spends on a slice of the model, and the bytes that it exchanges for it.
// docs/models.md gives the equations.
#pragma once

#include "workloads/job_context.hpp"
#include "workloads/training/schedule.hpp"
#include "workloads/training/training_spec.hpp"

namespace closim {

class CostModel {
 public:
  CostModel(const TrainingSpec& spec, const GpuSpec& gpu, const ScaleUpCost& scale_up);

  // For one microbatch.
  [[nodiscard]] Time compute(const Slice& slice, bool forward) const;
  [[nodiscard]] Time optimizer(const Slice& slice) const;

  // A pass makes this many tensor-parallel all-reduces of activations().
  [[nodiscard]] std::uint32_t tensor_allreduces(const Slice& slice, bool forward) const;
  // The part of their time that compute does not hide, when they stay on NVLink.
  [[nodiscard]] Time tensor_time(const Slice& slice, bool forward) const;

  [[nodiscard]] Bytes activations() const;      // one microbatch between two layers, before the tensor split
  [[nodiscard]] Bytes keys_and_values() const;  // one layer's, for the whole sequence
  [[nodiscard]] Bytes weights(const Slice& slice) const;
  [[nodiscard]] Bytes gradients(const Slice& slice) const;

 private:
  [[nodiscard]] double parameters(const Slice& slice) const;
  [[nodiscard]] double layer_seconds(bool forward) const;

  const TrainingSpec& spec_;
  const Model& model_;
  const GpuSpec& gpu_;
  ScaleUpCost scale_up_;
  double tokens_;  // of a microbatch, on one GPU
};

// The floating-point operations that one step needs, with causal attention and no recomputation.
double model_flops(const TrainingSpec& spec);
double peak_flops(const TrainingSpec& spec, const GpuSpec& gpu);

}  // namespace closim
