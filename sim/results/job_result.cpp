#include "sim/results/job_result.hpp"

#include <numeric>

#include "workloads/training/cost_model.hpp"

namespace closim {
namespace {

double mean_compute_seconds(const Workload& workload) {
  std::vector<Time> busy(workload.programs.size());
  for (std::size_t i = 0; i < busy.size(); ++i) {
    for (const OpId id : workload.programs[i].ids()) busy[i] += workload.programs[i].op(id).duration;
  }
  double sum = 0;
  for (const std::uint32_t program : workload.program_of) sum += busy[program].real();
  return sum / size32(workload.program_of) / Time::per_second;
}

TrainingOutcome training_outcome(const TrainingSpec& spec, const PlacedJob& job, const JobEnd& end,
                                 const GpuSpec& gpu) {
  TrainingOutcome outcome;
  const double steps = spec.iterations;
  outcome.step_time_s = (end.finish - job.start).seconds() / steps;
  outcome.compute_s = mean_compute_seconds(job.workload) / steps;
  outcome.bubble_s = std::max((end.trail.free - job.start).seconds() / steps - outcome.compute_s, 0.0);
  const double exposed = (end.finish - end.trail.free).seconds() / steps;
  const double delay = std::accumulate(end.trail.delay.begin(), end.trail.delay.end(), 0.0);
  for (std::size_t purpose = 0; purpose < outcome.exposed_s.size() && delay > 0; ++purpose) {
    outcome.exposed_s.at(purpose) = exposed * end.trail.delay.at(purpose) / delay;
  }
  const double flops_per_gpu = model_flops(spec) / outcome.step_time_s / spec.ranks;
  outcome.tflops_per_gpu = flops_per_gpu / 1e12;
  outcome.mfu = flops_per_gpu / peak_flops(spec, gpu);
  outcome.tokens_per_s = 1.0 * spec.global_batch * spec.sequence / outcome.step_time_s;
  return outcome;
}

CollectiveOutcome collective_outcome(const CollectiveSpec& spec, const PlacedJob& job, Time time,
                                     const Fabric& fabric, const HostSpec& host) {
  CollectiveOutcome outcome;
  outcome.op = collective_op_names()[static_cast<std::size_t>(spec.collective.op)];
  outcome.algorithm = algorithms()[spec.collective.algorithm].name;
  outcome.algbw_gbyte_s = time > Time{} ? spec.size.real() / time.seconds() / 1e9 : 0;
  outcome.busbw_gbyte_s = outcome.algbw_gbyte_s * bus_factor(spec.collective.op, spec.group);
  outcome.nic_gbyte_s = host.nic_speed.bytes_per_second() * host.ports() / host.gpus / 1e9;
  outcome.peers = spec.group - 1;
  for (std::uint32_t rank = 1; rank < spec.group; ++rank) {
    if (fabric.gpus()[job.gpus[rank]].domain == fabric.gpus()[job.gpus[0]].domain) ++outcome.local_peers;
  }
  return outcome;
}

}  // namespace

JobResult summarize_job(const JobSpec& spec, const PlacedJob& job, const JobEnd& end, Time uncontended_finish,
                        const Fabric& fabric, const HostSpec& host) {
  JobResult result;
  result.name = job.name;
  result.kind = spec.kind();
  result.ranks = spec.ranks();
  result.start = job.start;
  result.time = end.finish - job.start;
  result.uncontended_time = uncontended_finish - job.start;
  if (const auto* const training = std::get_if<TrainingSpec>(&spec.work)) {
    result.training = training_outcome(*training, job, end, host.gpu);
  }
  if (const auto* const collective = std::get_if<CollectiveSpec>(&spec.work)) {
    result.collective = collective_outcome(*collective, job, result.time, fabric, host);
  }
  return result;
}

}  // namespace closim
