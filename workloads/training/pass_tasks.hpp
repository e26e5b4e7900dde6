// What a pass does to a slice of the model, in order: its computes and the collectives between them.
#pragma once

#include "workloads/training/cost_model.hpp"

namespace closim::inline training {

// The names that a training job's computes have.
enum TrainingOpName : std::uint32_t {
  forward_name = 1,
  backward_name,
  input_gradient_name,
  weight_gradient_name,
  experts_forward_name,
  experts_backward_name,
  shared_experts_name,
  optimizer_name
};
std::vector<std::string> training_op_names();

enum class TaskKind : std::uint8_t {
  compute,
  compute_beside,     // runs while the all-to-all before it does
  all_to_all,         // to the experts or back
  collective,         // that the pass waits for
  collective_beside,  // runs while the compute before it does
  needs_weights,      // of `bucket`
  has_gradients,      // likewise
};

struct Task {
  TaskKind kind;
  Op op = {};
  std::uint32_t bucket = 0;
};

// The time that one all-reduce adds to compute, among the GPUs that divide a layer or an expert. Without one,
// those all-reduces are simulated.
struct FoldedAllreduces {
  std::optional<Time> tensor;
  std::optional<Time> expert_tensor;
};

// What they add to a forward pass, and at least to a backward one.
double folded_seconds(const TrainingSpec& spec, const FoldedAllreduces& folded, const Slice& slice);

void add_pass_tasks(const TrainingSpec& spec, const CostModel& costs, const FoldedAllreduces& folded,
                    const Slice& slice, PassKind kind, std::vector<Task>& tasks);

}  // namespace closim::inline training
