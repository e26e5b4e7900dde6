#include "sim/remedies/what_if.hpp"

#include <algorithm>

#include "sim/analysis/obstacles.hpp"
#include "sim/remedies/advice.hpp"
#include "sim/run/run.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "topology/plan/bill.hpp"

namespace closim::inline remedies {
namespace {

std::ptrdiff_t count_obstacles(const Warnings& warnings) {
  return std::ranges::count_if(warnings, is_obstacle);
}

// Reads the scenario anew with the remedy's settings, so that they give the same result when they are pasted.
std::optional<Remedy> simulate_remedy(Remedy remedy, const ScenarioSource& source, const Scenario& given,
                                      const Result& result) try {
  const Scenario scenario =
      load_scenario(source.with(remedy.settings, "--what-if"), Depth::jobs, given.forced);
  if (!std::ranges::equal(scenario.jobs, given.jobs, {}, &JobSpec::ranks, &JobSpec::ranks))
    return std::nullopt;
  const Cluster cluster(scenario);
  Warnings warnings = cluster.warnings();
  const Bill bill = make_bill(cluster.topology(), scenario.fabric, warnings);
  const std::vector<PlacedJob> jobs = place_jobs(cluster, scenario, warnings);
  if (count_obstacles(warnings) > count_obstacles(result.warnings)) return std::nullopt;
  remedy.times = run_pass(cluster, jobs, scenario.main_engine()).times();
  remedy.added_gpus = std::max(scenario.fabric.gpus(), given.fabric.gpus()) - given.fabric.gpus();
  remedy.cost_usd = bill.usd() + remedy.added_gpus * scenario.economics.gpu_usd;
  return remedy;
} catch (const InputError&) {
  return std::nullopt;
} catch (const StuckError&) {
  return std::nullopt;
}

}  // namespace

double worst_slowdown_after(const Remedy& remedy, const Result& result) {
  double worst = 0;
  for (std::size_t job = 0; job < result.jobs.size(); ++job) {
    if (!result.jobs[job].background)
      worst = std::max(worst, slowdown_of(remedy.times[job], result.jobs[job].best_time()));
  }
  return worst;
}

std::vector<Remedy> try_remedies(ScenarioSource source, const Scenario& scenario, const Result& result,
                                 const std::function<void(double)>& on_progress) {
  if (!source.traces) source.traces = std::make_shared<TraceCache>();
  const std::vector<Remedy> offered = advise(scenario, result);
  std::vector<Remedy> tried;
  const auto rank = [&](const Remedy& remedy) {
    return std::pair(worst_slowdown_after(remedy, result), total_time(remedy.times));
  };
  for (std::uint32_t i = 0; i < offered.size(); ++i) {
    on_progress(1.0 * i / size32(offered));
    if (const auto remedy = simulate_remedy(offered[i], source, scenario, result))
      tried.insert(std::ranges::upper_bound(tried, rank(*remedy), {}, rank), *remedy);
  }
  return tried;
}

}  // namespace closim::inline remedies
