// Finds the designs with the best trade of cost against time. docs/models.md gives the method.
#include "base/format.hpp"
#include "sim/design/design_trial.hpp"

namespace closim::inline design {
namespace {

// Designs times GPUs. Past this, a search is coarse, so that it ends in minutes.
constexpr double largest_fine_search = 1e6;
constexpr double coarse_resolution = 0.01;
constexpr std::size_t most_rivals_reseeded = 3;
constexpr double unbounded = std::numeric_limits<double>::infinity();

class Search {
 public:
  Search(DesignResult& result, Study& study)
      : result_(result),
        study_(study),
        space_(result.space),
        designs_(result.space.designs),
        spec_(result.space.spec),
        coarse_(result.resolution > least_gain_in_time) {}

  void judge(std::size_t index) {
    Design& design = designs_[index];
    if (design.status == Design::Status::cannot_run) return;
    if (design.cost_usd > spec_.most_usd.value_or(design.cost_usd)) {
      design.status = Design::Status::over_cost;
    } else if (design.power_w > spec_.most_watts.value_or(design.power_w)) {
      design.status = Design::Status::over_power;
    } else {
      design.error = failure_of([&] {
        if (loses_to_spreading(index)) return;
        if (space_.only_has_limits()) return try_against_limits(index);
        if (!is_bounded(design)) try_design(index);
      });
      if (!design.error.empty()) design.status = Design::Status::failed;
    }
  }

 private:
  // What a design must get below to join the frontier. A fine search keeps ties, so only cheaper ones count.
  [[nodiscard]] double time_to_beat(const Design& design) const {
    double time = unbounded;
    for (const std::size_t other : result_.frontier) {
      if (coarse_ || designs_[other].cost_usd < design.cost_usd)
        time = designs_[other].time_s * (1 - result_.resolution);
    }
    return time;
  }

  // The tokens a second, before failures, that would make a design's fabric the winner or the runner-up so
  // far. The runner-up sets the winner's margin.
  [[nodiscard]] double tokens_to_beat(const Design& design) const {
    if (!spec_.minimizes_token_cost) return unbounded;
    std::vector<double> yields = {0, 0};
    for (const auto& [point, yield] : yields_) yields.push_back(yield);
    std::ranges::sort(yields, std::greater());
    const double yield = std::max(yields[1], yields_.contains(design.point) ? yields_.at(design.point) : 0);
    return yield * design.economics.total_usd() * (1 + result_.resolution) / best_goodput_.value_or(1);
  }

  // On a healthy fabric with no queues, no routing is taken to beat spreading.
  [[nodiscard]] bool loses_to_spreading(std::size_t index) const {
    if (!coarse_ || !space_.scenario.faults.empty() || space_.scenario.engine == EngineKind::packet)
      return false;
    for (std::size_t other = index; other-- > 0 && designs_[other].point == designs_[index].point;) {
      if (spreads_packets(designs_[other].routing) &&
          (designs_[other].was_timed() || designs_[other].status == Design::Status::bounded))
        return true;
    }
    return false;
  }

  // A search for layouts has bounds of its own, and the packet engine has none.
  bool is_bounded(Design design) {
    if (spec_.searches_layout || space_.scenario.engine == EngineKind::packet ||
        time_to_beat(design) == unbounded)
      return false;
    const auto [entry, is_new] = best_paces_.try_emplace({design.transport, design.rails, design.planes});
    if (is_new) {
      design.routing = "ecmp";
      entry->second = DesignTrial(space_, design, study_).best_pace();
    }
    return entry->second && entry->second->time_s >= time_to_beat(design) &&
           entry->second->tokens_per_s <= tokens_to_beat(design);
  }

  // No layout with a longer step is of use. With several jobs, one's step does not tell.
  [[nodiscard]] double step_to_beat(const Design& design) const {
    const std::vector<JobSpec>& jobs = space_.scenario.jobs;
    const Work& work = *jobs[space_.judged[0].value].work;
    if (!work.trains() || std::ranges::count(jobs, false, &JobSpec::repeats) > 1) return unbounded;
    return std::max(time_to_beat(design), work.tokens_per_step / tokens_to_beat(design));
  }

  // One fabric's routings go to one shard, since the first may rule out the others.
  void try_design(std::size_t index) {
    Design& design = designs_[index];
    DesignTrial trial(space_, design, study_);
    if (study_.leaves(design.cost_rank, trial.run_key())) return;
    if (spec_.searches_layout && !trial.choose_layout(step_to_beat(design))) return;
    const DesignTrial::Run run = trial.run();
    design.bar(run.obstacle);
    if (design.status == Design::Status::cannot_run) return;
    if (spec_.judge == Judge::worst && space_.judged.size() > 1 && space_.reference.empty())
      result_.space.reference = trial.uncontended_paces();
    const Pace pace = trial.pace_of(run.jobs);
    design.time_s = pace.time_s;
    design.judged_s = pace.time_s;
    design.service = run.service;
    design.status = design.meets_limits() ? Design::Status::simulated : Design::Status::too_slow;
    if (design.status == Design::Status::too_slow) return;
    if (!space_.counts_failures()) design.economics.tokens_per_s = pace.tokens_per_s;
    const auto is_simulated = [](const Design& each) { return each.status == Design::Status::simulated; };
    std::vector<std::size_t> with_it =
        find_frontier(contenders_among(designs_, is_simulated), result_.resolution);
    if (std::ranges::count(with_it, index) == 0 && pace.tokens_per_s <= tokens_to_beat(design)) return;
    const std::vector<JobPace> uncontended = trial.uncontended_paces();
    design.jobs = trial.judged_among(run.jobs);
    for (std::size_t job = 0; job < uncontended.size(); ++job) {
      if (uncontended[job].time_s > 0)
        design.jobs[job].slowdown = design.jobs[job].time_s / uncontended[job].time_s;
    }
    if (worst_of(design.jobs).slowdown > spec_.most_slowdown.value_or(unbounded)) {
      design.status = Design::Status::too_slow;
      return;
    }
    if (space_.counts_failures()) count_failures(trial, design);
    if (hidden_slowdown(design.jobs) <= most_hidden_slowdown)
      yields_[design.point] =
          std::max(yields_[design.point], design.economics.tokens_per_s / design.economics.total_usd());
    result_.frontier = std::move(with_it);
  }

  // The first design to meet the limit is the cheapest that does, so the rest are not needed.
  void try_against_limits(std::size_t index) {
    if (std::ranges::count(designs_, Design::Status::simulated, &Design::status) > 0) return;
    Design& design = designs_[index];
    DesignTrial trial(space_, design, study_);
    if (study_.leaves(design.cost_rank, trial.run_key())) return;
    const DesignTrial::Run run = trial.run();
    design.bar(run.obstacle);
    if (design.status == Design::Status::cannot_run) return;
    design.tenants = run.tenants;
    design.service = run.service;
    if (!run.tenants) design.time_s = trial.pace_of(run.jobs).time_s;
    design.judged_s = run.tenants ? run.tenants->slowdown.p95 : design.time_s;
    design.status = design.meets_limits() ? Design::Status::simulated : Design::Status::too_slow;
    if (design.status == Design::Status::simulated)
      result_.frontier = find_frontier(contenders_among(designs_, &Design::was_timed), 0);
  }

  void count_failures(DesignTrial& trial, Design& design) {
    const DesignTrial::Yield yield = trial.yield(true);
    design.goodput = yield.goodput;
    design.economics.tokens_per_s = yield.tokens_per_s;
    if (!best_goodput_) best_goodput_ = trial.yield(false).goodput;
    best_goodput_ = std::max(*best_goodput_, yield.goodput);
  }

  DesignResult& result_;
  Study& study_;
  const DesignSpace& space_;
  std::vector<Design>& designs_;
  const DesignSpec& spec_;
  bool coarse_;
  std::map<std::tuple<TransportKind, std::uint32_t, std::uint32_t>, std::optional<Pace>> best_paces_;
  std::map<std::uint32_t, double> yields_;  // by fabric: the most tokens a second for each dollar
  std::optional<double> best_goodput_;      // with a network that never fails
};

std::size_t choose_design(const DesignResult& result) {
  const DesignSpec& spec = result.space.spec;
  if (spec.minimizes_token_cost && !result.by_token_cost.order.empty())
    return result.by_token_cost.order.front();
  if (result.space.only_has_limits()) return result.frontier.back();
  if (spec.most_slowdown) return result.frontier.front();
  const double fastest = result.space.designs[result.frontier.back()].time_s;
  const double enough = spec.most_usd || spec.most_watts ? fastest : fastest * (1 + design_tolerance);
  return *std::ranges::find_if(
      result.frontier, [&](std::size_t index) { return result.space.designs[index].time_s <= enough; });
}

// Times the chosen design and its nearest rivals in time on other seeds, if ECMP routes any of them.
void try_seeds(DesignSpace& space, std::size_t chosen, Study& study) {
  const Design& best = space.designs[chosen];
  std::vector<Design*> rivals;
  for (Design& design : space.designs) {
    if (&design != &best && design.was_timed() && design.cost_usd <= best.cost_usd &&
        are_close(design.time_s, best.time_s) && (design.hashes_flows || best.hashes_flows))
      rivals.push_back(&design);
  }
  if (rivals.empty()) return;
  std::ranges::stable_sort(rivals, {},
                           [&](const Design* design) { return std::abs(design->time_s - best.time_s); });
  rivals.resize(std::min(rivals.size(), most_rivals_reseeded));
  rivals.push_back(&space.designs[chosen]);
  for (Design* const design : rivals)
    design->seeds = design->hashes_flows ? DesignTrial(space, *design, study).time_over_seeds()
                                         : Spread({&design->time_s, 1});
}

}  // namespace

DesignResult search_designs(DesignSpace space, Study& study) {
  const bool has_tenants = space.scenario.tenants.has_value();
  const bool large =
      space.only_has_limits() || 1.0 * size32(space.designs) * space.gpus() > largest_fine_search;
  const double resolution = space.spec.resolution.value_or(large ? coarse_resolution : least_gain_in_time);
  const bool trains = !has_tenants && space.scenario.jobs[space.judged[0].value].trains();
  const bool serves = !has_tenants && space.scenario.jobs[space.judged[0].value].work->serves;
  const std::string time_name = has_tenants                      ? "95th percentile of slowdown"
                                : space.judged.size() == 1       ? (trains   ? "Step time"
                                                                    : serves ? "Request time"
                                                                             : "Job time")
                                : space.spec.judge == Judge::all ? "Mean time"
                                                                 : "Judged time";
  DesignResult result{std::move(space), time_name, resolution};
  std::vector<Design>& designs = result.space.designs;
  Search search(result, study);
  for (std::uint32_t index = 0; index < designs.size(); ++index) {
    study.report_progress(format_count(designs.size(), "design"), 1.0 * index / size32(designs));
    search.judge(index);
  }
  // One whose slowdown was never needed cannot win at today's prices, but may break the limit, or slow a job.
  const bool slowdown_matters = result.space.spec.most_slowdown || result.space.judged.size() > 1;
  result.by_token_cost = rank_by_token_cost(contenders_among(designs, [&](const Design& design) {
    return design.status == Design::Status::simulated && (design.slowdown() || !slowdown_matters);
  }));
  if (result.frontier.empty() || study.left > 0) return result;
  result.chosen = choose_design(result);
  if (!result.space.only_has_limits()) try_seeds(result.space, *result.chosen, study);
  return result;
}

}  // namespace closim::inline design
