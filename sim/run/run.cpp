#include "sim/run/run.hpp"

#include "base/machine.hpp"
#include "sim/flow/flow_engine.hpp"

namespace closim::inline run {
namespace {

RunRecord run_once(const Cluster& cluster, std::span<const PlacedJob> jobs, EngineFactory engine,
                   const RunOptions& options, const SprayDetail& spray_detail) {
  RunRecord record{{}, cluster, jobs};
  FaultTimeline faults(cluster, record.warnings);
  EngineSetup setup{.jobs = jobs,
                    .network = cluster.network(cluster.routes()),
                    .network_changes = faults.next_change() != Time::never(),
                    .hooks = options.hooks,
                    .expected_packet_hops = options.expected_packet_hops,
                    .tolerance = cluster.spec().tolerance,
                    .plain = options.plain,
                    .spray_detail = spray_detail,
                    .most_rate_changes = options.most_rate_changes,
                    .cancel = cluster.spec().cancel};
  if (const CancelFlag& cancel = cluster.spec().cancel; cancel.exists()) {
    setup.hooks.on_progress = [&](double done) {
      cancel.check();
      if (options.hooks.on_progress) options.hooks.on_progress(done);
    };
  }
  if (options.link_loads) setup.loads = &record.loads.emplace(jobs, cluster.fabric(), options.intervals);
  if (options.link_loads && options.history)
    setup.loads->history.emplace(cluster.fabric().cable_tiers(), record.start());
  static_cast<Execution&>(record) = execute(setup, engine, &faults, options.timeline_ranks);
  return record;
}

PathWeighers gpus_of(std::span<const PlacedJob> jobs, const std::vector<bool>& chosen, const Fabric& fabric) {
  const auto marks = std::make_shared<IdVector<GpuId, std::uint8_t>>(fabric.terminal_count());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    for (const GpuId gpu : jobs[job].gpus) (*marks)[gpu] = chosen[job] ? 1 : 0;
  }
  return marks;
}

RunRecord run_in_detail(const Cluster& cluster, std::span<const PlacedJob> jobs, EngineFactory engine,
                        const RunOptions& options) {
  const Stopwatch watch;
  for (SprayDetail detail;;) {
    const double wasted = watch.seconds();
    try {
      RunRecord record = run_once(cluster, jobs, engine, options, detail);
      record.seconds += wasted;
      return record;
    } catch (const NeedsSprayDetail& needs) {
      detail = needs.detail;
    }
  }
}

}  // namespace

std::vector<Time> RunRecord::times() const {
  std::vector<Time> all(ends.size());
  std::ranges::transform(ends, all.begin(), &JobEnd::time);
  return all;
}

Time RunRecord::start() const { return std::ranges::min_element(jobs, {}, &PlacedJob::start)->start; }

Time RunRecord::span() const { return std::ranges::max_element(ends, {}, &JobEnd::finish)->finish - start(); }

std::optional<double> RunRecord::time_share(JobId job) const {
  if (std::ranges::all_of(jobs, [](const PlacedJob& each) { return each.follows.empty(); }))
    return std::nullopt;
  return span() > Time{} ? ends[job.value].time() / span() : 1;
}

// A NIC that sprays moves traffic off a weak plane only as far as that plane is congested. So where links
// between switches hold flows back, the pass is made again with the paths weighed: for all jobs, and then for
// those that gained. The fastest counts.
RunRecord run_pass(const Cluster& cluster, std::span<const PlacedJob> jobs, EngineFactory engine,
                   const RunOptions& options) {
  if (engine != flow::make_flow_engine || !cluster.planes_may_differ())
    return run_in_detail(cluster, jobs, engine, options);
  const Stopwatch watch;
  RunOptions trial = options;
  trial.hooks.on_edge = nullptr;
  RunRecord best = run_in_detail(cluster, jobs, engine, trial);
  if (best.totals.held_by_switch_links) {
    const std::vector<Time> by_ports = best.times();
    trial.hooks.on_progress = options.on_weighing_progress;
    const auto try_weighing = [&](const std::vector<bool>& weighs) {
      RunRecord other = run_in_detail(cluster.with_paths_weighed(gpus_of(jobs, weighs, cluster.fabric())),
                                      jobs, engine, trial);
      std::vector<Time> times = other.times();
      if (total_time(times) < total_time(best.times())) best = std::move(other);
      return times;
    };
    std::vector<bool> gains(jobs.size(), true);
    const std::vector<Time> by_paths = try_weighing(gains);
    for (std::size_t job = 0; job < gains.size(); ++job) gains[job] = by_paths[job] < by_ports[job];
    if (std::ranges::adjacent_find(gains, std::not_equal_to()) != gains.end()) try_weighing(gains);
  }
  if (options.hooks.on_edge) return run_in_detail(best.cluster, jobs, engine, options);
  best.seconds = watch.seconds();
  return best;
}

double total_time(const std::vector<Time>& times) {
  return std::transform_reduce(times.begin(), times.end(), 0.0, std::plus(), std::mem_fn(&Time::real));
}

}  // namespace closim::inline run
