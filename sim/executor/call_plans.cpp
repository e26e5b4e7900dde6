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

Phase phase_of(const CallPlan& plan, std::uint32_t index) {
  if (plan.list.phase_count() == 0) return {};
  Phase phase = plan.list.phase(index);
  if (plan.first_phase.valid()) phase.id = plan.first_phase + index;
  return phase;
}

}  // namespace

// Of a plan that is too large to keep, only the ids of its phases are kept.
template <class Fill>
const CallPlan& CallPlans::find_or_fill(TpGroup& owner, CallKey key, CallPlan& scratch, const Fill& fill) {
  const auto known = owner.kept_plans.find(key);
  if (known != owner.kept_plans.end() && known->second->list.phase_count() > 0) return *known->second;
  fill(scratch.list);
  scratch.first_phase = known != owner.kept_plans.end() ? known->second->first_phase : PhaseId{};
  if (!key.signature.valid() || scratch.first_phase.valid()) return scratch;
  scratch.first_phase = next_phase_id_;
  next_phase_id_ = next_phase_id_ + scratch.list.phase_count();
  CallPlan& kept = kept_.emplace_back(CallPlan{{}, scratch.first_phase});
  owner.kept_plans[key] = &kept;
  if (scratch.list.edges.size() <= edges_left_ / 4) {
    edges_left_ -= scratch.list.edges.size();
    kept.list = scratch.list;
  }
  return scratch;
}

Phase CallPlans::plan_send(const Step& step) {
  const auto fill = [&](TransferList& list) {
    const Submission& submission = step.submission();
    const Workload& workload = *submission.workload;
    const Op& op = step.operation();
    const std::uint8_t channels = workload.send_channels.on_each_nic(op.size);
    list.clear();
    for (std::uint32_t tp_rank = 0; tp_rank < workload.tp_size; ++tp_rank) {
      if (op.tp_rank != every_tp_rank && op.tp_rank != tp_rank) continue;
      const TerminalId own = submission.terminal(step.tp_group->id, tp_rank);
      const TerminalId peer = submission.terminal(step.peer(), tp_rank);
      if (op.kind == OpKind::get) {
        add_read(own, peer, op.size, fabric_, list);
      } else {
        list.add_message(own, peer, op.size, channels);
      }
    }
    if (workload.sends_with_nccl) list.allow_pxn();
    list.close_phase(workload.send_costs);
  };
  return phase_of(find_or_fill(*step.tp_group, {step.traits().signature}, send_, fill), 0);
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

PlanId CallPlans::plan_collective(const Step& step, const std::vector<TpGroupId>& members,
                                  std::uint32_t tp_rank, TpGroup& owner) {
  const auto fill = [&](TransferList& list) {
    const Op& op = step.operation();
    gpus_.clear();
    for (const TpGroupId member : members) gpus_.push_back(owner.submission->terminal(member, tp_rank));
    const Workload& workload = *owner.submission->workload;
    closim::plan_collective(
        {op.collective, op.size, gpus_, fabric_, workload.setting, false, workload.sizes_of(op)}, list);
    if (!costs_.ideal) pace_pipelines(list);
  };
  const PlanId id = open_.acquire();
  open_[id].plan = &find_or_fill(owner, {step.traits().signature, tp_rank}, open_[id].own, fill);
  open_[id].next_phase = 0;
  return id;
}

Phase CallPlans::next_phase(PlanId& id) {
  OpenPlan& open = open_[id];
  const Phase phase = phase_of(*open.plan, open.next_phase);
  ++open.next_phase;
  if (open.next_phase < open.plan->list.phase_count()) return phase;
  if (open.own.list.edges.capacity() > most_buffered_edges) last_large_ = std::exchange(open.own.list, {});
  open_.release(id);
  id = {};
  return phase;
}

}  // namespace closim::inline executor
