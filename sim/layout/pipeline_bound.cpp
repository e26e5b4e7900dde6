// A lower bound on a training job's time: the longest chain of operations through one of its pipelines, with
// each call as fast as it runs with the fabric to itself. The rest of the job can only add traffic and late
// arrivals.
#include "sim/layout/bounds.hpp"

#include "sim/flow/flow_engine.hpp"
#include "sim/run/run.hpp"
#include "workloads/collectives/tuner.hpp"

namespace closim::inline layout {
namespace {

// Calls are timed in one pass, each in a slot of its own. A call that outlasts its slot counts as that long.
constexpr Time call_slot{100 * Time::per_second};
constexpr std::size_t most_calls = Time::horizon().value / call_slot.value / 2;
// Setting up a pass, in the unit of PipelineBound::work.
constexpr std::uint64_t cables_per_work = 5;

// A call on more GPUs is slow to simulate. Only the first stage's count, at a size that many layouts share: a
// call is taken to be no faster than a smaller one.
constexpr std::size_t most_gpus_probed_exactly = 4096;

// To 1 or 1.5 times a power of 2.
Bytes rounded_down(Bytes size) {
  const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(size.value)));
  return Bytes{size.value >= power + power / 2 ? power + power / 2 : power};
}

class PipelineWalk {
 public:
  // The first TP group of each program belongs to the first pipeline.
  PipelineWalk(const PlacedJob& job, const CallTimes& known)
      : job_(job), known_(known), stages_(job.workload.programs.size()) {
    for (const TpGroupId id : job.workload.program_of.ids()) {
      Stage& stage = stages_[job.workload.program_of[id]];
      if (!stage.tp_group.valid()) stage.tp_group = id;
    }
    for (Stage& stage : stages_) list_calls(stage);
  }

  PipelineBound bound(const Cluster& cluster, const HostSpec& host, Time enough) {
    PipelineBound found{.time = longest_chain({}), .work = job_.gpus.size()};
    for (const Stage& stage : stages_) found.work += stage.calls.size();
    found.tight = unknown_.empty() || found.time < enough;
    if (unknown_.empty() || !found.tight) return found;
    std::vector<PlacedJob> probes;
    probes.reserve(unknown_.size());
    for (const auto& [call, first] : unknown_)
      probes.push_back(probe_of(members_of(first.first, first.second), first.second, JobId{size32(probes)}));
    Warnings ignored;
    for (PlacedJob& probe : probes) {
      tune(probe.workload, {cluster.fabric(), host, probe.gpus, cluster.message_costs(host.gpu), 0, ignored});
      found.work += work_per_probed_gpu * probe.gpus.size();
    }
    // No probe repeats or overlaps another, so the engine's shortcuts would only cost time.
    // What a transport loses to congestion may fall when there is more traffic, so it is left out.
    // A fault may move a flow off a collision, so with faults only the hosts' links count.
    const RunRecord pass = run_pass(
        cluster.without_faults().with_max_min_sharing(), probes,
        cluster.faults().empty() ? flow::make_flow_engine : flow::make_uncontended_engine, {.plain = true});
    const std::vector<Time> times = pass.times();
    CLOSIM_ASSERT(times.size() == unknown_.size());
    for (const auto& [call, first] : unknown_)
      found.new_calls.emplace(call, std::min(times[found.new_calls.size()], call_slot));
    found.work += cluster.fabric().cables().size() / cables_per_work;
    found.time = longest_chain(found.new_calls);
    return found;
  }

 private:
  struct Stage {
    TpGroupId tp_group;
    IdVector<OpId, std::uint64_t> calls;  // 0 for an operation that sends nothing, or is not counted
    IdVector<OpId, Time> ready;
    OpId next{0};
  };

  [[nodiscard]] const std::vector<TpGroupId>& communicator_of(TpGroupId tp_group, const Op& op) const {
    const Grouping& grouping = job_.workload.groupings[op.grouping];
    return grouping.members[grouping.group_of[tp_group]];
  }

  [[nodiscard]] std::vector<TpGroupId> members_of(TpGroupId tp_group, const Op& op) const {
    if (op.kind == OpKind::send) return {tp_group, tp_group + static_cast<std::uint32_t>(op.peer)};
    return communicator_of(tp_group, op);
  }

  [[nodiscard]] std::vector<GpuId> gpus_of(const std::vector<TpGroupId>& members) const {
    std::vector<GpuId> gpus;
    for (const TpGroupId member : members) {
      for (std::uint32_t tp_rank = 0; tp_rank < job_.workload.tp_size; ++tp_rank)
        gpus.push_back(job_.gpu(member, tp_rank));
    }
    return gpus;
  }

  void list_calls(Stage& stage) {
    CLOSIM_ASSERT(stage.tp_group.valid());
    const Program& program = job_.program(stage.tp_group);
    std::map<std::tuple<OpKind, std::uint32_t, std::int32_t>, std::uint64_t> gpu_hashes;
    for (const OpId id : program.ids()) {
      Op op = program.op(id);
      std::uint64_t& call = stage.calls.emplace_back();
      if (op.kind != OpKind::send && op.kind != OpKind::collective) continue;
      if (op.kind == OpKind::collective &&
          communicator_of(stage.tp_group, op).size() * job_.workload.tp_size > most_gpus_probed_exactly) {
        if (stage.tp_group.value > 0) continue;
        op.size = rounded_down(op.size);
      }
      const auto [gpus, is_new] =
          gpu_hashes.try_emplace({op.kind, op.grouping, op.peer}, job_.workload.tp_size);
      for (const GpuId gpu : is_new ? gpus_of(members_of(stage.tp_group, op)) : std::vector<GpuId>())
        gpus->second = hash(gpus->second, gpu.value);
      const Collective& how = op.collective;
      call = gpus->second;
      for (const std::uint64_t part :
           {static_cast<std::uint64_t>(op.kind), static_cast<std::uint64_t>(op.purpose),
            static_cast<std::uint64_t>(op.size.value), static_cast<std::uint64_t>(how.op),
            std::uint64_t{how.algorithm}, static_cast<std::uint64_t>(how.protocol),
            std::uint64_t{how.returning ? 1U : 0U}, std::uint64_t{how.repeats}})
        call = hash(call, part);
      if (!known_.contains(call) && unknown_.size() < most_calls)
        unknown_.try_emplace(call, stage.tp_group, op);
    }
  }

  // A job of the call alone.
  [[nodiscard]] PlacedJob probe_of(const std::vector<TpGroupId>& members, Op op, JobId id) const {
    const Workload& whole = job_.workload;
    Workload alone(whole.setting);
    alone.tp_size = whole.tp_size;
    alone.sends_with_nccl = whole.sends_with_nccl;
    alone.send_channels = whole.send_channels;
    alone.send_costs = whole.send_costs;
    alone.groupings = {Grouping::by(size32(members), [](std::uint32_t) { return 0U; })};
    alone.program_of.assign(members.size(), 0);
    alone.programs.resize(2);
    op.grouping = 0;
    op.tag = 0;
    op.name = 0;
    if (op.kind == OpKind::send) {
      op.peer = 1;
      alone.program_of.back() = 1;
      alone.programs[1].add({.kind = OpKind::receive, .purpose = op.purpose, .peer = -1});
    }
    alone.programs[0].add(op);
    return {id, job_.name, call_slot * id.value, gpus_of(members), std::move(alone)};
  }

  // Operations depend only on earlier ones, so each stage goes on in order until it needs a message that is
  // not yet sent.
  Time longest_chain(const CallTimes& timed) {
    std::map<std::pair<TpGroupId, std::uint32_t>, Time> arrivals;  // by sender and tag
    const auto time_of = [&](std::uint64_t call) {
      const auto found = known_.find(call);
      return found != known_.end() ? found->second : timed.contains(call) ? timed.at(call) : Time{};
    };
    for (Stage& stage : stages_) {
      stage.ready.assign(stage.calls.size(), {});
      stage.next = OpId{0};
    }
    Time last;
    for (bool moved = true; moved;) {
      moved = false;
      for (Stage& stage : stages_) {
        const Program& program = job_.program(stage.tp_group);
        for (; stage.next < program.ids().last; ++stage.next) {
          const Op& op = program.op(stage.next);
          Time end =
              stage.ready[stage.next] +
              (stage.calls[stage.next] != 0 ? time_of(stage.calls[stage.next]) : op.duration + op.folded);
          if (op.kind == OpKind::send) arrivals[{stage.tp_group, op.tag}] = end;
          if (op.kind == OpKind::receive) {
            const auto arrival =
                arrivals.extract({stage.tp_group + static_cast<std::uint32_t>(op.peer), op.tag});
            if (arrival.empty()) break;
            end = std::max(end, arrival.mapped());
          }
          end = std::min(end, Time::horizon());
          last = std::max(last, end);
          moved = true;
          program.for_each_successor(stage.next, [&](OpId successor) {
            stage.ready[successor] = std::max(stage.ready[successor], end);
          });
        }
      }
    }
    return last;
  }

  const PlacedJob& job_;
  const CallTimes& known_;
  std::vector<Stage> stages_;
  std::map<std::uint64_t, std::pair<TpGroupId, Op>> unknown_;  // each call, with the first that makes it
};

}  // namespace

PipelineBound bound_pipeline(const Cluster& cluster, const HostSpec& host, const PlacedJob& job,
                             const CallTimes& known, Time enough) {
  return PipelineWalk(job, known).bound(cluster, host, enough);
}

}  // namespace closim::inline layout
