// The time that a worker's GPUs compute in one step. docs/reference/jobs.md gives the equations.
#pragma once

#include "workloads/inference/kv_cache.hpp"

namespace closim::inference {

// What one replica does in a step.
struct StepLoad {
  std::uint32_t tokens = 0;
  std::uint32_t decoded = 0;  // of those, the ones that are not of a prompt
  std::uint32_t sampled = 0;
  double attention_s = 0;
};

// On each of a worker's GPUs.
double weight_bytes(const InferenceSpec& spec, const Pool& pool);

class StepCost {
 public:
  StepCost(const InferenceSpec& spec, const Pool& pool, const GpuSpec& gpu);

  // Of the tokens of a prompt from one up to another.
  [[nodiscard]] double prompt_attention_s(double from, double to) const;
  // A later token's attention takes this for a request of that length, and context_token_s() for each token
  // so far.
  [[nodiscard]] double fixed_attention_s(double tokens) const;
  [[nodiscard]] double context_token_s() const { return context_token_s_; }

  // The replicas wait for the slowest before they meet in the experts.
  [[nodiscard]] double replica_s(const StepLoad& load, std::uint32_t halves = 1) const;
  // For the tokens of all the replicas.
  [[nodiscard]] double experts_s(double tokens) const;
  // The least that a step with a prompt takes.
  [[nodiscard]] double launching_s() const { return launching_s_; }

  const KvShape kv;

 private:
  // Matrix products, which read their weights once and then work on each token.
  struct Products {
    double read_s = 0;
    double token_s = 0;

    [[nodiscard]] double seconds(double reads, double tokens) const;
  };

  [[nodiscard]] Products products(double parameters, Precision precision, double read_speed,
                                  double speed) const;
  [[nodiscard]] double read_s(double bytes, double speed) const;
  [[nodiscard]] double attention_s(double flops) const;
  [[nodiscard]] double key_s(const KvShape::Part& part) const;

  const InferenceSpec& spec_;
  Pool pool_;
  GpuSpec gpu_;
  std::vector<std::pair<Layer, double>> layers_;  // each different one, and how many there are
  Products dense_;
  Products head_;
  Products expert_;  // this GPU's slice of one, in all layers
  double fixed_s_ = 0;
  double launching_s_ = 0;
  double token_s_ = 0;  // in light kernels, like the next
  double visit_s_ = 0;
  double context_token_s_ = 0;
};

}  // namespace closim::inference
