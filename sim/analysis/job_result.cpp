#include "sim/analysis/job_result.hpp"

#include <cmath>
#include <numeric>

#include "sim/analysis/congestion.hpp"
#include "topology/formats/export_input.hpp"
#include "workloads/collectives/algorithms.hpp"
#include "workloads/training/cost_model.hpp"

namespace closim::inline analysis {
namespace {

double mean_compute_seconds(const Workload& workload) {
  std::vector<Time> busy(workload.programs.size());
  for (std::size_t i = 0; i < busy.size(); ++i) {
    for (const OpId id : workload.programs[i].ids()) busy[i] += workload.programs[i].op(id).duration;
  }
  double sum = 0;
  for (const TpGroupId tp_group : workload.program_of.ids())
    sum += busy[workload.program_of[tp_group]].real() * workload.slowdown(tp_group);
  return sum / size32(workload.program_of) / Time::per_second;
}

CollectiveOutcome collective_outcome(const CollectiveSpec& spec, const PlacedJob& job, Time time,
                                     const Fabric& fabric, const HostSpec& host) {
  CollectiveOutcome outcome;
  outcome.op = name_of(spec.collective.op);
  const Collective& picked = job.workload.programs[0].op(OpId{0}).collective;
  outcome.algorithm = algorithms()[picked.algorithm].name;
  outcome.protocol = name_of(picked.protocol);
  outcome.algbw_gbyte_s = time > Time{} ? spec.size.real() / time.seconds() / 1e9 : 0;
  outcome.busbw_gbyte_s = outcome.algbw_gbyte_s * bus_factor(spec.collective.op, spec.group);
  outcome.nic_gbyte_s = host.nic_speed.bytes_per_second() * host.ports() / host.gpus / 1e9;
  outcome.peers = spec.group - 1;
  for (std::uint32_t rank = 1; rank < spec.group; ++rank) {
    const GpuId peer = job.gpus[spec.groups().member_of_first(rank)];
    if (fabric.gpus()[peer].domain == fabric.gpus()[job.gpus[0]].domain) ++outcome.local_peers;
  }
  return outcome;
}

std::vector<AlgorithmPick> picks_of(const Workload& workload) {
  std::map<std::tuple<Purpose, CollectiveOp, std::uint8_t, NcclProtocol>, AlgorithmPick> picks;
  workload.for_each_collective([&](const Op& op) {
    const Collective& call = op.collective;
    AlgorithmPick& pick = picks
                              .try_emplace({op.purpose, call.op, call.algorithm, call.protocol},
                                           AlgorithmPick{name_of(op.purpose), name_of(call.op),
                                                         algorithms()[call.algorithm].name,
                                                         name_of(call.protocol), op.size, op.size})
                              .first->second;
    pick.smallest = std::min(pick.smallest, op.size);
    pick.largest = std::max(pick.largest, op.size);
  });
  std::vector<AlgorithmPick> list;
  list.reserve(picks.size());
  for (const auto& [key, pick] : picks) list.push_back(pick);
  return list;
}

std::string_view action_of(const Op& op) {
  constexpr std::array<std::string_view, 8> kinds = {"compute", "send",       "receive", "put",
                                                     "get",     "collective", "signal",  "await"};
  return op.kind == OpKind::collective ? name_of(op.collective.op)
                                       : kinds.at(static_cast<std::size_t>(op.kind));
}

std::vector<CriticalTraffic> critical_path_of(const CriticalPath& critical_path, const Fabric& fabric) {
  std::vector<CriticalTraffic> path;
  for (std::size_t purpose = 0; purpose < critical_path.delay.size(); ++purpose) {
    if (critical_path.delay.at(purpose) < 1) continue;
    CriticalTraffic& traffic = path.emplace_back(CriticalTraffic{
        purpose_names.at(purpose), double{critical_path.delay.at(purpose)} / Time::per_second});
    for (const CriticalPath::Wait& wait : critical_path.longest) {
      if (wait.op == nullptr || wait.op->purpose != static_cast<Purpose>(purpose)) continue;
      traffic.op = action_of(*wait.op);
      if (wait.op->kind == OpKind::collective)
        traffic.algorithm = algorithms()[wait.op->collective.algorithm].name;
      traffic.size = wait.op->size.times(wait.op->collective.repeats);
      traffic.longest_s = double{wait.picoseconds} / Time::per_second;
      if (wait.link.valid()) traffic.link = name_link(fabric, wait.link);
    }
  }
  std::ranges::stable_sort(path, std::greater<>(), &CriticalTraffic::delay_s);
  return path;
}

std::vector<Span> timeline_of(const PlacedJob& job, const JobEnd& end) {
  std::vector<Span> spans;
  for (const auto& [tp_group, intervals] : end.watched) {
    for (const OpId id : intervals.ids()) {
      if (intervals[id].end == intervals[id].begin) continue;
      const Op& op = job.program(tp_group).op(id);
      const bool computes = op.kind == OpKind::compute;
      const std::string& own = job.workload.names[op.name];
      std::string name(computes && !own.empty() ? "" : action_of(op));
      name.append(name.empty() || own.empty() ? "" : ", ").append(own);
      spans.push_back({tp_group.value * job.workload.tp_size, name,
                       computes ? "compute" : name_of(op.purpose), intervals[id].begin, intervals[id].end,
                       op.size.times(op.collective.repeats)});
    }
  }
  std::ranges::stable_sort(spans, {}, [](const Span& span) { return std::pair(span.rank, span.begin); });
  return spans;
}

}  // namespace

TrainingOutcome training_outcome(const TrainingSpec& spec, const PlacedJob& job, const JobEnd& end,
                                 const GpuSpec& gpu) {
  TrainingOutcome outcome;
  const double steps = spec.iterations;
  outcome.step_time_s = (end.finish - job.start).seconds() / steps;
  outcome.compute_s = mean_compute_seconds(job.workload) / steps;
  outcome.bubble_s =
      std::max((end.critical_path.free - job.start).seconds() / steps - outcome.compute_s, 0.0);
  const double exposed = (end.finish - end.critical_path.free).seconds() / steps;
  const double delay = std::accumulate(end.critical_path.delay.begin(), end.critical_path.delay.end(), 0.0);
  for (std::size_t purpose = 0; purpose < outcome.exposed_s.size() && delay > 0; ++purpose) {
    outcome.exposed_s.at(purpose) = exposed * end.critical_path.delay.at(purpose) / delay;
  }
  const double flops_per_gpu = model_flops(spec) / outcome.step_time_s / spec.ranks;
  outcome.tflops_per_gpu = flops_per_gpu / 1e12;
  outcome.mfu = flops_per_gpu / peak_flops(spec, gpu);
  outcome.tokens_per_s = spec.tokens_per_step() / outcome.step_time_s;
  outcome.memory_bytes = job.workload.gpu_memory_bytes;
  outcome.parameters = std::round(spec.model.parameters());
  outcome.active_parameters = std::round(spec.model.active_parameters());
  return outcome;
}

JobResult summarize_job(const JobSpec& spec, JobId id, const RunRecord& record) {
  const PlacedJob& job = record.jobs[id.value];
  const JobEnd& end = record.ends[id.value];
  const Fabric& fabric = record.cluster.fabric();
  const HostSpec host = record.cluster.host_of(job.gpus);
  JobResult result;
  result.name = job.name;
  result.kind = spec.kind();
  result.slice = spec.placement.slice;
  result.ranks = spec.ranks();
  result.background = job.repeats() && has_background(record.jobs);
  result.start = job.start;
  result.time = end.finish - job.start;
  result.traffic = traffic_of(job, result.time, record);
  for (const std::uint32_t rank : job.workload.stragglers)
    result.slow_gpus.push_back(gpu_name(fabric, job.gpus[rank]));
  if (const auto* const training = std::get_if<TrainingSpec>(&spec.work)) {
    result.training = training_outcome(*training, job, end, spec.host_as_seen(host).gpu);
  }
  if (const auto* const collective = std::get_if<CollectiveSpec>(&spec.work)) {
    result.collective = collective_outcome(*collective, job, result.time, fabric, host);
  }
  if (const auto* const trace = std::get_if<TraceSpec>(&spec.work)) result.trace = trace->trace->counts;
  result.picks = picks_of(job.workload);
  result.timeline = timeline_of(job, end);
  result.critical_path = critical_path_of(end.critical_path, fabric);
  return result;
}

}  // namespace closim::inline analysis
