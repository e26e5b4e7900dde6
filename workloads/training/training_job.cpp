#include "workloads/training/training_job.hpp"

#include "base/format.hpp"
#include "base/hash.hpp"
#include "workloads/collectives/tuner.hpp"
#include "workloads/training/rank_groups.hpp"
#include "workloads/training/sizes.hpp"
#include "workloads/training/stage_program.hpp"

namespace closim::inline training {
namespace {

// Sequence parallelism splits each all-reduce into a reduce-scatter and an all-gather.
Time folded_allreduce(const TrainingSpec& spec, const JobContext& context, std::uint32_t ranks, Bytes size) {
  const CollectiveSetting setting = context.setting();
  const CollectiveCall call{{spec.sequence_parallel ? CollectiveOp::allgather : CollectiveOp::allreduce},
                            size,
                            context.gpus.first(ranks),
                            context.fabric,
                            setting};
  const bool overlaps = spec.overlap && spec.tensor_overlap && spec.sequence_parallel;
  return Time::rounded(tuned_time(call).real() * (spec.sequence_parallel ? 2 : 1) *
                       (overlaps ? 1 - context.host.gpu.tensor_overlap : 1));
}

// On transport ideal, nothing costs time but bytes on links.
CommunicationSms communication_sms(const Workload& workload, const JobContext& context) {
  using Question = std::tuple<std::uint32_t, CollectiveOp, bool, Bytes>;
  return {context.costs.ideal ? 0 : context.host.gpu.communication_sm_share,
          [&, answers = std::map<Question, Time>()](const Op& op) mutable {
            const auto [answer, is_new] =
                answers.try_emplace({op.grouping, op.collective.op, op.collective.returning, op.size});
            if (!is_new) return answer->second;
            std::vector<GpuId> members;
            for (const TpGroupId member : workload.groupings[op.grouping].members.front())
              members.push_back(context.gpus[member.value * workload.tp_size]);
            answer->second = tuned_time({op.collective, op.size, members, context.fabric, workload.setting});
            return answer->second;
          }};
}

void warn_of_memory(const MemoryNeed& need, const JobContext& context) {
  if (need.total() <= context.host.gpu.memory.real()) return;
  context.warnings.add(
      "gpu-memory",
      fmt::format("The model does not fit GPU memory. A GPU has {} and needs about {}: {} for weights and "
                  "gradients, {} for the optimizer and {} for activations. Raise {}.",
                  format_bytes(context.host.gpu.memory.real()), format_bytes(need.total()),
                  format_bytes(need.weights), format_bytes(need.optimizer), format_bytes(need.activations),
                  2 * need.activations > need.total() ? "tp or cp, or set recompute" : "tp, pp or zero"));
}

// `together` consecutive ranks wait for each other in every layer, and so run at the pace of the slowest.
void add_stragglers(const TrainingSpec& spec, std::uint64_t seed, std::uint32_t together,
                    Workload& workload) {
  if (spec.stragglers == 0) return;
  workload.slowdowns.assign(workload.program_of.size(), 1);
  const std::vector<std::uint32_t> ranks = Random(hash(seed, spec.ranks)).permutation(spec.ranks);
  for (std::uint32_t i = 0; i < spec.stragglers; ++i) {
    workload.stragglers.push_back(ranks[i]);
    const std::uint32_t first = ranks[i] / together * together;
    for (std::uint32_t rank = first; rank < first + together; ++rank)
      workload.slowdowns[TpGroupId{rank / workload.tp_size}] = spec.straggler_slowdown;
  }
}

// Returns the tokens that the busiest expert-parallel rank gets, over the mean.
double route_tokens(const TrainingSpec& spec, std::uint64_t seed, TokenRouting& routing) {
  if (spec.ep == 1) return 1;
  const Model& model = spec.model;
  routing = {model.experts, model.top_k, model.expert_groups, model.top_groups,
             skewed_shares(model.experts, spec.ep, spec.expert_skew, seed)};
  return routing.shares.empty() ? 1 : std::ranges::max(routing.shares) * spec.ep;
}

}  // namespace

FoldedAllreduces fold_allreduces(const TrainingSpec& spec, const JobContext& context) {
  const std::uint32_t stride = spec.layout().stride(Dimension::tensor);
  const auto fold = [&](std::uint32_t ranks, Bytes size) -> std::optional<Time> {
    if (ranks == 1) return Time{};
    if (stride > 1 || !context.runs_stay_on_nvlink(ranks)) return {};
    return folded_allreduce(spec, context, ranks, size);
  };
  for (const std::uint32_t ranks : {spec.tp, spec.expert_tp}) {
    if (context.runs_stay_on_nvlink(ranks, ranks == spec.tp ? stride : 1)) continue;
    context.warnings.add(
        "tp-across-fabric",
        fmt::format("Tensor-parallel groups of {} span NVLink domains, so their traffic crosses the fabric.",
                    ranks));
    break;
  }
  return {fold(spec.tp, activation_bytes(spec)), fold(spec.expert_tp, expert_activation_bytes(spec))};
}

Workload build_workload(const TrainingSpec& spec, const JobContext& context) {
  const MemoryNeed need = memory_need(spec, context.host.gpu);
  warn_of_memory(need, context);
  if (spec.framework_refuses())
    context.warnings.add(
        "framework-refuses",
        fmt::format("Framework {} refuses a pipeline with zero {}. Set zero to {}, or pp to 1.",
                    spec.framework->name, spec.zero, spec.framework->most_zero_in_pipeline));
  Workload workload(context.setting());
  workload.gpu_memory_bytes = need.total();
  workload.names = training_op_names();
  send_with_nccl(workload, context);
  const FoldedAllreduces folded = fold_allreduces(spec, context);
  // Ranks run in lockstep as far as no simulated collective joins them to each other.
  if (folded.tensor && folded.expert_tensor) workload.tp_size = std::gcd(spec.tp, spec.expert_tp);
  workload.groupings = group_ranks(spec, workload.tp_size);
  const CostModel costs(spec, context.host.gpu, need.light_recompute,
                        route_tokens(spec, context.seed, workload.setting.routing));
  const RankLayout tp_groups = spec.layout(workload.tp_size);
  const StageSetting setting{spec, costs, tp_groups.stride(Dimension::pipeline), folded,
                             communication_sms(workload, context)};
  for (std::uint32_t stage = 0; stage < spec.pp; ++stage)
    workload.programs.push_back(stage_program(setting, stage));
  for (std::uint32_t tp_group = 0; tp_group < spec.ranks / workload.tp_size; ++tp_group)
    workload.program_of.add(tp_groups.digit(tp_group, Dimension::pipeline));
  add_stragglers(spec, context.seed, folded.tensor ? spec.tp : 1, workload);
  return workload;
}

}  // namespace closim::inline training
