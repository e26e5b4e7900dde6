#include "workloads/training/pass_tasks.hpp"

#include "workloads/training/rank_groups.hpp"
#include "workloads/training/sizes.hpp"

namespace closim::inline training {
namespace {

// Of one pass. One follows attention, and one the feed-forward block or the shared experts.
std::uint32_t tensor_allreduces(const TrainingSpec& spec, const Slice& slice) {
  return 2 * slice.layers - (spec.experts_apart() && spec.model.shared_ffn == 0
                                 ? spec.model.expert_layers(slice.first, slice.layers)
                                 : 0);
}

// A token is gathered once for each expert that it visits.
std::uint32_t expert_allreduces(const TrainingSpec& spec, const Slice& slice) {
  return spec.experts_apart() ? spec.model.expert_layers(slice.first, slice.layers) * spec.model.top_k : 0;
}

double folded_picoseconds(const FoldedAllreduces& folded, std::uint32_t tensor, std::uint32_t expert) {
  return folded.tensor.value_or(Time{}).real() * tensor +
         folded.expert_tensor.value_or(Time{}).real() * expert;
}

// Everything between two all-to-alls becomes one compute.
class TaskWriter {
 public:
  TaskWriter(const TrainingSpec& spec, const CostModel& costs, const FoldedAllreduces& folded, PassKind kind,
             std::vector<Task>& tasks)
      : spec_(spec), costs_(costs), folded_(folded), kind_(kind), tasks_(tasks) {}

  void write(const Slice& slice) && {
    const bool by_layer = spec_.ep > 1 && expert_layers(slice) > 0 && kind_ != PassKind::weight_gradient;
    std::vector<Slice> parts = by_layer ? single_layers(slice) : std::vector{slice};
    if (kind_ != PassKind::forward) std::ranges::reverse(parts);
    for (const Slice& part : parts) {
      if (!by_layer || expert_layers(part) == 0) {
        add_without_all_to_alls(part);
      } else if (kind_ == PassKind::forward) {
        add_forward(part, &ComputeCost::forward);
      } else {
        add_backward(part);
      }
    }
    pending_.seconds += deferred_seconds_;
    close_compute(pass_name());
  }

 private:
  struct Pending {
    double seconds = 0;
    std::uint32_t tensor_allreduces = 0;
    std::uint32_t expert_allreduces = 0;
    std::uint32_t attention_layers = 0;  // that exchange keys and values
    bool any = false;
  };

  [[nodiscard]] std::uint32_t pass_name() const { return forward_name + static_cast<std::uint32_t>(kind_); }
  [[nodiscard]] std::uint32_t expert_layers(const Slice& slice) const {
    return spec_.model.expert_layers(slice.first, slice.layers);
  }

  void add_without_all_to_alls(const Slice& slice) {
    add_seconds(costs_.of(slice).total().of(kind_));
    if (kind_ == PassKind::weight_gradient) return;
    const std::uint32_t times = kind_ != PassKind::forward && spec_.recompute == Recompute::full ? 2 : 1;
    pending_.tensor_allreduces += times * tensor_allreduces(spec_, slice);
    pending_.expert_allreduces += times * expert_allreduces(spec_, slice);
    pending_.attention_layers += slice.layers;
  }

  // `time` is the forward pass's, or its recomputation's.
  void add_forward(const Slice& layer, double ComputeCost::*time) {
    const SliceCost cost = costs_.of(layer);
    add_seconds(cost.dense.*time);
    pending_.tensor_allreduces += tensor_allreduces(spec_, layer);
    pending_.attention_layers += kind_ == PassKind::forward ? 1 : 0;
    dispatch(cost.shared_experts.*time);
    add_seconds(cost.routed_experts.*time);
    combine(layer, experts_forward_name);
  }

  // The gradients of the experts' results go out as tokens did, and those of their inputs come back.
  void add_backward(const Slice& layer) {
    SliceCost cost = costs_.of(layer);
    if (spec_.recompute == Recompute::full) {
      add_forward(layer, &ComputeCost::recompute);
      for (ComputeCost* const part : {&cost.dense, &cost.shared_experts, &cost.routed_experts})
        part->recompute = 0;
    }
    dispatch(cost.shared_experts.of(kind_));
    add_gradients(cost.routed_experts);
    combine(layer, experts_backward_name);
    add_gradients(cost.dense);
    pending_.tensor_allreduces += tensor_allreduces(spec_, layer);
    ++pending_.attention_layers;
  }

  // With expert overlap, a weight gradient waits until the next all-to-all has started.
  void add_gradients(const ComputeCost& cost) {
    const bool defers = spec_.expert_overlap && kind_ == PassKind::backward;
    add_seconds(cost.of(defers ? PassKind::input_gradient : kind_));
    if (defers) deferred_seconds_ += cost.weight_gradient;
  }

  void add_seconds(double seconds) {
    pending_.seconds += seconds;
    pending_.any = true;
  }

  // Shared experts need no token from elsewhere, so they can run while the tokens travel.
  void dispatch(double shared_experts_seconds) {
    const bool beside = (spec_.overlap && spec_.shared_expert_overlap) || spec_.expert_overlap;
    if (!beside && shared_experts_seconds > 0) add_seconds(shared_experts_seconds);
    close_compute(pass_name());
    add_all_to_all(false, beside ? shared_experts_seconds : 0);
  }

  void combine(const Slice& layer, std::uint32_t name) {
    pending_.expert_allreduces += expert_allreduces(spec_, layer);
    close_compute(name);
    add_all_to_all(true, 0);
  }

  void add_all_to_all(bool returning, double shared_experts_seconds) {
    tasks_.push_back(
        {TaskKind::all_to_all,
         collective_op(Purpose::expert, expert_grouping,
                       {.op = CollectiveOp::alltoallv, .algorithm = spec_.dispatcher, .returning = returning},
                       routed_token_bytes(spec_, returning))});
    const std::uint32_t name = deferred_seconds_ > 0 ? weight_gradient_name : shared_experts_name;
    const double seconds = shared_experts_seconds + deferred_seconds_;
    deferred_seconds_ = 0;
    if (seconds > 0)
      tasks_.push_back({TaskKind::compute_beside, {.name = name, .duration = Time::from_seconds(seconds)}});
  }

  void close_compute(std::uint32_t name) {
    const Pending work = std::exchange(pending_, {});
    if (!work.any) return;
    const double folded = folded_picoseconds(folded_, work.tensor_allreduces, work.expert_allreduces);
    tasks_.push_back(
        {TaskKind::compute,
         {.name = name, .duration = Time::from_seconds(work.seconds), .folded = Time::rounded(folded)}});
    if (!folded_.tensor) add_allreduces(tensor_grouping, work.tensor_allreduces, activation_bytes(spec_));
    if (!folded_.expert_tensor)
      add_allreduces(expert_tensor_grouping, work.expert_allreduces, expert_activation_bytes(spec_));
    if (spec_.cp == 1 || work.attention_layers == 0) return;
    // Going backward, keys and values are gathered again and their gradients scattered: an all-reduce's
    // worth.
    const Collective exchange{
        .op = kind_ == PassKind::forward ? CollectiveOp::allgather : CollectiveOp::allreduce,
        .repeats = work.attention_layers};
    tasks_.push_back(
        {spec_.overlap ? TaskKind::collective_beside : TaskKind::collective,
         collective_op(Purpose::context, context_grouping, exchange, key_and_value_bytes(spec_))});
  }

  void add_allreduces(TrainingGrouping grouping, std::uint32_t count, Bytes size) {
    if (count == 0) return;
    tasks_.push_back(
        {TaskKind::collective,
         collective_op(Purpose::tensor, grouping, {.op = CollectiveOp::allreduce, .repeats = count}, size)});
  }

  const TrainingSpec& spec_;
  const CostModel& costs_;
  const FoldedAllreduces& folded_;
  PassKind kind_;
  std::vector<Task>& tasks_;
  Pending pending_;
  double deferred_seconds_ = 0;
};

}  // namespace

std::vector<std::string> training_op_names() {
  return {"",
          "forward",
          "backward",
          "input gradient",
          "weight gradient",
          "experts forward",
          "experts backward",
          "shared experts",
          "optimizer"};
}

double folded_seconds(const TrainingSpec& spec, const FoldedAllreduces& folded, const Slice& slice) {
  return folded_picoseconds(folded, tensor_allreduces(spec, slice), expert_allreduces(spec, slice)) /
         Time::per_second;
}

void add_pass_tasks(const TrainingSpec& spec, const CostModel& costs, const FoldedAllreduces& folded,
                    const Slice& slice, PassKind kind, std::vector<Task>& tasks) {
  TaskWriter(spec, costs, folded, kind, tasks).write(slice);
}

}  // namespace closim::inline training
