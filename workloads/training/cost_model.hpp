// The time that one GPU spends computing a slice of the model. docs/reference/jobs.md gives the equations.
#pragma once

#include "workloads/training/slice.hpp"
#include "workloads/training/training_spec.hpp"

namespace closim::inline training {

// Seconds for one microbatch.
struct ComputeCost {
  double forward = 0;
  double recompute = 0;  // what the backward pass repeats of that
  double input_gradient = 0;
  double weight_gradient = 0;

  [[nodiscard]] double of(PassKind kind) const;
  friend ComputeCost operator+(const ComputeCost& a, const ComputeCost& b) {
    return {a.forward + b.forward, a.recompute + b.recompute, a.input_gradient + b.input_gradient,
            a.weight_gradient + b.weight_gradient};
  }
};

struct SliceCost {
  ComputeCost dense;  // attention, norms, routers, feed-forward blocks without experts, and the head
  ComputeCost shared_experts;
  ComputeCost routed_experts;

  [[nodiscard]] ComputeCost total() const { return dense + shared_experts + routed_experts; }
};

class CostModel {
 public:
  // `busiest` is the tokens that the busiest expert-parallel rank gets, over the mean.
  CostModel(const TrainingSpec& spec, const GpuSpec& gpu, bool light_recompute, double busiest)
      : spec_(spec),
        model_(spec.model),
        gpu_(spec.software.running_on(gpu)),
        light_recompute_(light_recompute),
        busiest_(busiest) {}

  [[nodiscard]] SliceCost of(const Slice& slice) const;
  [[nodiscard]] Time optimizer(const Slice& slice) const;

 private:
  [[nodiscard]] double matmul_seconds(double flops) const {
    return models::matmul_seconds(gpu_, spec_.precision, flops);
  }
  [[nodiscard]] double memory_seconds(double values) const { return models::memory_seconds(gpu_, values); }
  [[nodiscard]] ComputeCost matmuls(double seconds) const;
  [[nodiscard]] ComputeCost other_kernels(double seconds, bool light = false) const;
  [[nodiscard]] ComputeCost elementwise(double values, bool light = false) const;
  [[nodiscard]] ComputeCost attention(const Slice& slice) const;
  [[nodiscard]] ComputeCost routed_experts(const Slice& slice) const;
  [[nodiscard]] ComputeCost head() const;
  [[nodiscard]] SliceCost layers(const Slice& slice) const;

  const TrainingSpec& spec_;
  const Model& model_;
  GpuSpec gpu_;
  bool light_recompute_;
  double busiest_;
};

// The floating-point operations that one step needs, with causal attention and no recomputation.
double model_flops(const TrainingSpec& spec);

}  // namespace closim::inline training
