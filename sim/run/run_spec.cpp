#include "sim/run/run_spec.hpp"

#include "sim/flow/flow_engine.hpp"
#include "sim/network/impossible_hardware.hpp"
#include "sim/packet/packet_engine.hpp"
#include "sim/run/run.hpp"
#include "workloads/collectives/algorithms.hpp"

namespace closim::inline run {
namespace {

void refuse_work_in_switches(const Workload& workload, const Location& where) {
  workload.for_each_collective([&](const Op& op) {
    if (!algorithms()[op.collective.algorithm].in_switches) return;
    throw InputError(where, fmt::format("{} needs switches that copy or reduce packets, which the packet "
                                        "engine lacks; use the flow engine, or another algorithm",
                                        algorithms()[op.collective.algorithm].name));
  });
}

void warn_of_unlike_gpus(const Cluster& cluster, const JobSpec& job, std::span<const GpuId> gpus,
                         const GpuSpec& slowest, Warnings& warnings) {
  const auto is_faster = [&](GpuId gpu) {
    return cluster.spec().fabric.host_in(cluster.fabric().site_of(gpu)).gpu.name != slowest.name;
  };
  if (std::ranges::none_of(gpus, is_faster)) return;
  warnings.add(
      "unlike-gpus",
      fmt::format("Job {} spans unlike GPUs. Each step waits for the slowest, so closim times every rank "
                  "as the {}, and MFU is of its peak.",
                  quote(job.name), slowest.name),
      job.placement.where);
}

// Only a job that names such an algorithm gets one without the hardware.
void warn_of_missing_reductions(const Cluster& cluster, const JobSpec& job, const Workload& workload,
                                Warnings& warnings) {
  if (job.work->stated_algorithm == Collective::automatic) return;
  const Algorithm& algorithm = algorithms()[job.work->stated_algorithm];
  const FabricSpec& fabric = cluster.spec().fabric;
  const GpuSpec& gpu = workload.setting.gpu;
  const auto refuse = [&](const std::string& part) {
    warnings.add(impossible_hardware,
                 fmt::format("Job {} asks for algorithm {}, which {} cannot run. Use auto.", quote(job.name),
                             algorithm.name, part),
                 job.placement.where);
  };
  if (algorithm.nccl == NcclAlgorithm::nvls && gpu.nvls_speedup == 0) refuse("the " + gpu.name);
  if (algorithm.nccl == NcclAlgorithm::collnet && !has_sharp(fabric))
    refuse(fmt::format("an Ethernet switch ({})", fabric.hardware.description()));
}

void hand_over_gpus(const Fabric& fabric, const RunSpec& spec, std::vector<PlacedJob>& jobs) {
  IdVector<GpuId, JobId> holder(fabric.gpus().size());
  for (const JobId id : in_order_of_start(spec)) {
    PlacedJob& job = jobs[id.value];
    for (const GpuId gpu : job.gpus) {
      if (holder[gpu].valid() && std::ranges::count(job.follows, holder[gpu]) == 0)
        job.follows.push_back(holder[gpu]);
      holder[gpu] = id;
    }
  }
}

}  // namespace

bool RunSpec::starts_together() const {
  return std::ranges::adjacent_find(jobs, std::not_equal_to(), &JobSpec::start) == jobs.end();
}

EngineFactory RunSpec::main_engine() const {
  return engine == EngineKind::packet ? packet::make_packet_engine : flow::make_flow_engine;
}

PlacedJob place_job(const Cluster& cluster, const RunSpec& spec, JobId id, std::vector<GpuId> gpus,
                    Warnings& warnings) {
  const JobSpec& job = spec.jobs[id.value];
  const HostSpec slowest = cluster.host_of(gpus);
  const HostSpec host = job.host_as_seen(slowest);
  if (job.trains()) warn_of_unlike_gpus(cluster, job, gpus, slowest.gpu, warnings);
  Workload workload = build_workload(
      job, {cluster.fabric(), host, gpus, cluster.message_costs(host.gpu),
            stream_seed(cluster.spec().seed, Stream::traffic, id.value), warnings, spec.tunes});
  warn_of_missing_reductions(cluster, job, workload, warnings);
  if (spec.engine != EngineKind::flow) refuse_work_in_switches(workload, spec.engine_at);
  return {id, job.name, job.start, std::move(gpus), std::move(workload)};
}

std::vector<PlacedJob> place_jobs(const Cluster& cluster, const RunSpec& spec, Warnings& warnings) {
  IdVector<JobId, std::vector<GpuId>> gpus = place_ranks(cluster, spec);
  const std::size_t earlier = warnings.size();
  warn_of_straddling(cluster, spec, gpus, warnings);
  std::vector<PlacedJob> placed;
  for (const JobId id : gpus.ids())
    placed.push_back(place_job(cluster, spec, id, std::move(gpus[id]), warnings));
  for (Warning& warning : std::span(warnings).subspan(earlier)) {
    if (warning.where.key.empty()) warning.where.key = "jobs";
  }
  if (!spec.starts_together()) hand_over_gpus(cluster.fabric(), spec, placed);
  return placed;
}

std::vector<Time> time_jobs(const Cluster& cluster, const RunSpec& spec) {
  Warnings ignored;
  return run_pass(cluster, place_jobs(cluster, spec, ignored), spec.main_engine()).times();
}

}  // namespace closim::inline run
