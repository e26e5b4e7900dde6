#include "sim/design/design_trial.hpp"
#include <cmath>
#include "sim/analysis/job_result.hpp"
#include "sim/analysis/uncontended.hpp"
#include "sim/layout/layout_search.hpp"
#include "sim/operations/goodput_analysis.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "sim/study/seed_spread.hpp"

namespace closim::inline design {
namespace {

Scenario scenario_that_fits(const DesignSpace& space, const Design& design) {
  Scenario scenario =
      design.layout ? read_scenario(space.source.with(design.settings, "design")) : space.scenario_of(design);
  scenario.forced = space.scenario.forced;
  require_memory(scenario, Depth::jobs);
  return scenario;
}

}  // namespace

DesignTrial::DesignTrial(const DesignSpace& space, const Design& design)
    : space_(space), scenario_(scenario_that_fits(space, design)), cluster_(scenario_) {}

JobPace DesignTrial::job_pace(JobId id, Time time) const {
  const JobSpec& job = scenario_.jobs[id.value];
  JobPace pace{.name = job.name, .time_s = time.seconds() / job.steps()};
  if (const auto* const training = std::get_if<TrainingSpec>(&job.work))
    pace.tokens_per_s = training->tokens_per_step() / pace.time_s;
  return pace;
}

Pace DesignTrial::pace_of(const std::function<Time(JobId)>& time_of) const {
  Pace pace{1, 0};
  std::vector<JobPace> judged;
  for (JobId id{0}; id.value < scenario_.jobs.size(); ++id) {
    const bool is_judged = std::ranges::count(space_.judged, id) > 0;
    if (!is_judged && scenario_.jobs[id.value].kind() != "training") continue;
    const JobPace job = job_pace(id, time_of(id));
    pace.tokens_per_s += job.tokens_per_s;
    if (is_judged) judged.push_back(job);
  }
  for (const JobPace& job : judged) pace.time_s *= std::pow(job.time_s, 1.0 / size32(judged));
  if (!space_.reference.empty())
    pace.time_s = space_.reference[0].time_s * worst_lag(judged, space_.reference).factor;
  return pace;
}

Pace DesignTrial::pace_of(const std::vector<Time>& times) const {
  return pace_of([&](JobId id) { return times[id.value]; });
}

std::optional<Pace> DesignTrial::best_pace() const {
  if (scenario_.engine == EngineKind::packet) return std::nullopt;
  const Cluster ideal = cluster_.without_faults().without_wire_delays();
  return pace_of([&](JobId id) { return uncontended_time(ideal, jobs_[id.value]); });
}

bool DesignTrial::choose_layout(Design& design, double step_time_s) {
  const LayoutSpace layouts(space_.source.with(design.settings, "design"));
  const LayoutResult result = search_layouts(layouts, cluster_, {step_time_s});
  if (result.layouts.empty() && std::isinf(step_time_s)) {
    design.status = Design::Status::cannot_run;
    design.error = result.first_failure.empty() ? "No layout suits the batch and fits in a GPU's memory."
                                                : result.first_failure;
  }
  if (result.layouts.empty()) return false;
  const Layout& layout = design.layout.emplace(result.layouts.front().layout);
  design.layout_ranks = layouts.training().ranks;
  std::ranges::copy(layouts.settings_of(layout), std::back_inserter(design.settings));
  scenario_.jobs = layouts.jobs_with(layout).jobs;
  return true;
}

Warnings DesignTrial::place() {
  Warnings warnings = cluster_.warnings();
  jobs_ = place_jobs(cluster_, scenario_, warnings);
  return warnings;
}

Pace DesignTrial::run() {
  const EngineFactory engine = space_.counts_failures() ? RunSpec().main_engine() : scenario_.main_engine();
  return pace_of(
      pass_.emplace(run_pass(cluster_, jobs_, engine, {.link_loads = space_.counts_failures()})).times());
}

std::vector<JobPace> DesignTrial::uncontended_paces() const {
  std::vector<JobPace> paces;
  for (const JobId id : space_.judged)
    paces.push_back(job_pace(id, uncontended_time(cluster_.without_faults(), jobs_[id.value])));
  return paces;
}

std::vector<JobPace> DesignTrial::judged_paces() const {
  const std::vector<Time> times = pass_.value().times();
  const std::vector<JobPace> uncontended = uncontended_paces();
  std::vector<JobPace> paces;
  for (const JobId id : space_.judged) {
    const double best_s = uncontended[paces.size()].time_s;
    JobPace& pace = paces.emplace_back(job_pace(id, times[id.value]));
    if (best_s > 0) pace.slowdown = pace.time_s / best_s;
  }
  return paces;
}

Goodput DesignTrial::goodput(const OperationsSpec& operations) const {
  Result result;
  for (JobId id{0}; id.value < jobs_.size(); ++id)
    result.jobs.push_back(summarize_job(scenario_.jobs[id.value], id, pass_.value()));
  const RunSpec on_flows{.jobs = scenario_.jobs, .engine_at = {}};
  analyze_goodput(cluster_, on_flows, operations, FabricUse(pass_.value()), {}, result);
  return result.goodput.value();
}

Spread DesignTrial::time_over_seeds(double own_s) const {
  return over_seeds(cluster_, own_s, [this](const Cluster& reseeded) {
    return pace_of(time_jobs(reseeded, scenario_)).time_s;
  });
}

}  // namespace closim::inline design
