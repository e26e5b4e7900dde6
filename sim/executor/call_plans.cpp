#include "sim/executor/call_plans.hpp"

#include "workloads/collectives/algorithms.hpp"
#include "workloads/program/host_links.hpp"

namespace closim::inline executor {
namespace {

// A finished collective's buffer is kept for the next one unless it is larger than this.
constexpr std::size_t most_buffered_edges = 4096;

// The request crosses first, and the data comes back.
void add_read(TerminalId reader, TerminalId owner, Bytes size, const Fabric& fabric, TransferList& list) {
  list.edges.push_back({.source = reader, .destination = owner, .bytes = {}, .enters = 1});
  list.edges.push_back({.source = owner, .destination = reader, .bytes = size, .leaves = 1, .enters = 2});
  list.close_transfer(
      {.shape = Shape::tree,
       .steps = 2,
       .crossings = fabric.terminal(reader).domain == fabric.terminal(owner).domain ? 0U : 2U});
}

Phase phase_of(const CallPlan& plan, const TransferList& list, std::uint32_t index) {
  Phase phase = index < list.phase_count() ? list.phase(index) : Phase{};
  if (plan.first_phase.valid() && index < plan.phases) phase.id = plan.first_phase + index;
  return phase;
}

}  // namespace

template <class Fill>
CallPlan CallPlans::find_or_fill(TpGroup& owner, CallKey key, TransferList& list, const Fill& fill) {
  list.clear();
  const auto known = owner.kept_plans.find(key);
  if (known != owner.kept_plans.end()) {
    const CallPlan& plan = known->second;
    bool kept = true;
    for (std::uint32_t index = 0; index < plan.phases; ++index)
      kept = kept && engine_.keeps(owner.partition, plan.first_phase + index);
    if (!kept) fill();
    return plan;
  }
  fill();
  CallPlan plan{.phases = list.phase_count(), .launch = list.launch};
  if (!key.signature.valid()) return plan;
  plan.first_phase = next_phase_id_;
  next_phase_id_ = next_phase_id_ + plan.phases;
  owner.kept_plans[key] = plan;
  return plan;
}

Phase CallPlans::plan_send(const Step& step) {
  const auto fill = [&] {
    const Submission& submission = step.submission();
    const Workload& workload = *submission.workload;
    const Op& op = step.operation();
    const std::uint8_t channels = workload.send_channels.on_each_nic(op.size);
    for (const TpGroupId member : step.tp_group->members()) {
      for (std::uint32_t tp_rank = 0; tp_rank < workload.tp_size; ++tp_rank) {
        if (op.tp_rank != every_tp_rank && op.tp_rank != tp_rank) continue;
        const TerminalId own = submission.terminal(member, tp_rank);
        const TerminalId peer = submission.terminal(member + static_cast<std::uint32_t>(op.peer), tp_rank);
        if (op.kind == OpKind::get) {
          add_read(own, peer, op.size, fabric_, send_);
        } else {
          send_.add_message(own, peer, op.size, channels);
        }
      }
    }
    if (workload.sends_with_nccl) send_.allow_pxn();
    send_.close_phase(workload.send_costs);
  };
  return phase_of(find_or_fill(*step.tp_group, {step.traits().signature}, send_, fill), send_, 0);
}

void CallPlans::pace_pipelines(TransferList& list) const {
  for (std::uint32_t index = 0; index < list.phase_count(); ++index) {
    const Phase phase = list.phase(index);
    if (std::ranges::all_of(phase.transfers,
                            [](const Transfer& each) { return each.shape == Shape::message; }))
      continue;
    const HostLinks links(fabric_, costs_, phase);
    for (std::size_t i = 0; i < phase.transfers.size(); ++i)
      list.transfers_of(index)[i].sending_alone = links.sending_alone(i);
  }
}

PlanId CallPlans::plan_part(const PendingCollective& collective, std::uint32_t part) {
  const PlanId id = open_.acquire();
  OpenPlan& open = open_[id];
  const auto fill = [&] {
    const Op& op = collective.operation();
    const Submission& submission = collective.submission();
    gpus_.clear();
    for (const TpGroupId member : collective.members_of(part))
      gpus_.push_back(submission.terminal(member, collective.tp_rank_of(part)));
    const Workload& workload = *submission.workload;
    plan_collective({op.collective, op.size, gpus_, fabric_, workload.setting, false, workload.sizes_of(op)},
                    open.list);
    if (!costs_.ideal) pace_pipelines(open.list);
  };
  const auto [first, op] = collective.arrived.front();
  open.plan =
      find_or_fill(collective.starter_of(part), {first->traits_of(op).signature, part}, open.list, fill);
  open.next_phase = 0;
  return id;
}

Phase CallPlans::next_phase(PlanId& id) {
  OpenPlan& open = open_[id];
  const Phase phase = phase_of(open.plan, open.list, open.next_phase);
  ++open.next_phase;
  if (open.next_phase < open.plan.phases) return phase;
  if (open.list.edges.capacity() > most_buffered_edges) {
    last_large_ = std::move(open.list);
    open.list = {};
  }
  open_.release(id);
  id = {};
  return phase;
}

}  // namespace closim::inline executor
