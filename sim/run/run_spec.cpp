#include "sim/run/run_spec.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "sim/flow/flow_engine.hpp"
#include "sim/network/impossible_hardware.hpp"
#include "sim/packet/packet_engine.hpp"
#include "sim/run/rack_alignment.hpp"
#include "sim/run/run.hpp"
#include "workloads/collectives/algorithms.hpp"
#include "workloads/jobs/straddling.hpp"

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
  const auto* const collective = std::get_if<CollectiveSpec>(&job.work);
  if (collective == nullptr || collective->collective.algorithm == Collective::automatic) return;
  const Algorithm& algorithm = algorithms()[collective->collective.algorithm];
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

// Jobs that name their hosts always go first, so that no other takes those.
enum class Order : std::uint8_t { as_listed, largest_segments_first, without_segments };

struct RankPlaces {
  IdVector<JobId, std::vector<GpuId>> gpus;
  std::uint32_t split_jobs = 0;  // that had no room for their largest segments
};

RankPlaces place_in_order(const Cluster& cluster, const RunSpec& spec, Order order) {
  RankPlaces places{IdVector<JobId, std::vector<GpuId>>(spec.jobs.size())};
  IdVector<JobId, std::vector<std::uint32_t>> segments;
  std::vector<JobId> turns;
  for (const JobSpec& job : spec.jobs)
    turns.push_back(
        segments.add(order == Order::without_segments ? std::vector<std::uint32_t>() : wanted_segments(job)));
  const auto largest = [&](JobId id) { return segments[id].empty() ? 1 : segments[id].front(); };
  if (order == Order::largest_segments_first) std::ranges::stable_sort(turns, std::greater(), largest);
  std::stable_partition(turns.begin(), turns.end(),
                        [&](JobId id) { return !spec.jobs[id.value].placement.hosts.empty(); });
  Placer placer(cluster.fabric(), cluster.gpu_pools());
  for (const JobId id : turns) {
    const JobSpec& job = spec.jobs[id.value];
    places.gpus[id] =
        placer.place(job.ranks(), job.placement,
                     stream_seed(cluster.spec().seed, Stream::placement, id.value), segments[id]);
    if (!keeps_segments(cluster.fabric(), places.gpus[id], largest(id))) ++places.split_jobs;
  }
  return places;
}

}  // namespace

EngineFactory RunSpec::main_engine() const {
  return engine == EngineKind::packet ? packet::make_packet_engine : flow::make_flow_engine;
}

PlacedJob place_job(const Cluster& cluster, const RunSpec& spec, JobId id, std::vector<GpuId> gpus,
                    Warnings& warnings) {
  const JobSpec& job = spec.jobs[id.value];
  const HostSpec slowest = cluster.host_of(gpus);
  const HostSpec host = job.host_as_seen(slowest);
  if (job.kind() == "training") warn_of_unlike_gpus(cluster, job, gpus, slowest.gpu, warnings);
  Workload workload = build_workload(
      job, {cluster.fabric(), host, gpus, cluster.message_costs(host.gpu),
            stream_seed(cluster.spec().seed, Stream::traffic, id.value), warnings, spec.tunes});
  warn_of_missing_reductions(cluster, job, workload, warnings);
  if (spec.engine != EngineKind::flow) refuse_work_in_switches(workload, spec.engine_at);
  return {id, job.name, job.start, std::move(gpus), std::move(workload)};
}

// An earlier job may leave no room for a later one's segments, and segments none for a later job at all.
IdVector<JobId, std::vector<GpuId>> place_ranks(const Cluster& cluster, const RunSpec& spec) {
  std::optional<RankPlaces> best;
  for (const Order order : {Order::as_listed, Order::largest_segments_first}) {
    Problems().attempt([&] {
      RankPlaces places = place_in_order(cluster, spec, order);
      if (!best || places.split_jobs < best->split_jobs) best = std::move(places);
    });
    if (best && (best->split_jobs == 0 || spec.jobs.size() == 1)) break;
  }
  return best ? std::move(best->gpus) : place_in_order(cluster, spec, Order::without_segments).gpus;
}

std::vector<PlacedJob> place_jobs(const Cluster& cluster, const RunSpec& spec, Warnings& warnings) {
  IdVector<JobId, std::vector<GpuId>> gpus = place_ranks(cluster, spec);
  warn_of_straddling(cluster, spec, gpus, warnings);
  std::vector<PlacedJob> placed;
  for (const JobId id : gpus.ids())
    placed.push_back(place_job(cluster, spec, id, std::move(gpus[id]), warnings));
  return placed;
}

std::vector<Time> time_jobs(const Cluster& cluster, const RunSpec& spec) {
  Warnings ignored;
  return run_pass(cluster, place_jobs(cluster, spec, ignored), spec.main_engine()).times();
}

}  // namespace closim::inline run
