#include "sim/layout/layout_search.hpp"

#include <cmath>
#include <set>

#include "base/parallel.hpp"
#include "sim/analysis/job_result.hpp"
#include "sim/layout/expected_work.hpp"
#include "sim/layout/layout_queue.hpp"
#include "sim/layout/pipeline_bound.hpp"
#include "sim/run/run.hpp"
#include "sim/study/seed_spread.hpp"
#include "workloads/training/memory.hpp"

namespace closim::inline layout {
namespace {

// Layouts are taken in rounds of a fixed size, and work is counted in operations and flows, so that no result
// depends on the threads or the clock.
constexpr std::size_t bounded_together = 32;
constexpr std::size_t simulated_together = 2;
constexpr std::size_t least_simulated = 5;
constexpr std::size_t tried_with_seeds = 3;
// For each GPU of the job, and for at least so many GPUs.
constexpr double bounding_work = 4'500;
constexpr double least_gpus_bounded = 16'384;
constexpr double simulating_work = 4'500;
constexpr double least_gpus_simulated = 40'000;
// On a congested fabric the solver's changes of rate outnumber the events, and count in their place. They
// cannot be foreseen, so a simulation is abandoned when they reach this share of the budget.
constexpr double abandoned_at = 0.25;
// Past its budget, bounding may go on by this factor, but only for layouts that are about to be simulated.
constexpr double tightening_allowance = 1.3;
// A layout that would take the whole budget to simulate goes first only if its bound is lower by this share.
constexpr double worth_of_budget = 0.04;
// A bound and a simulation round differently.
constexpr double rounding = 1e-7;

struct Examined {
  std::uint64_t LayoutCounts::*ruled_out = nullptr;
  std::string failure = {};
  double memory_bytes = 0;
  PipelineBound bound = {};
  std::optional<TrainingOutcome> outcome = {};
  double work = 0;  // of its simulation
  bool abandoned = false;
};

// A layout whose pipeline has been bounded.
struct Finalist {
  double priority;
  BoundedLayout bounded;
  double work;  // that simulating it should take
  bool tight;

  auto operator<=>(const Finalist&) const = default;
};

class LayoutSearch {
 public:
  LayoutSearch(const LayoutSpace& space, const Cluster& cluster, const LayoutGoal& goal)
      : space_(space),
        cluster_(cluster),
        goal_(goal),
        queue_(bound_by_compute(space, cluster)),
        bounding_budget_(bounding_work * std::max<double>(space.training().ranks, least_gpus_bounded)),
        simulating_budget_(simulating_work * std::max<double>(space.training().ranks, least_gpus_simulated)) {
    result_.gpu_memory_bytes = space.gpu().memory.real();
  }

  LayoutResult search() {
    if (!goal_.step_time_s) time_given();
    // Tightening a bound costs far less than simulating, so it goes first wherever it could change what is
    // simulated next.
    while (bound_next(next_bound()) || tighten_next() || simulate_next() || bound_next(limit()))
      report_progress();
    count_the_rest();
    if (!goal_.step_time_s) try_seeds();
    return result_;
  }

 private:
  [[nodiscard]] double time_to_beat() const {
    const double goal = goal_.step_time_s.value_or(std::numeric_limits<double>::infinity());
    return result_.layouts.empty() || goal_.finds_all
               ? goal
               : std::min(goal, result_.layouts.front().outcome.step_time_s);
  }
  // Only a layout with a lower bound is worth more work.
  [[nodiscard]] double limit() const {
    const bool wants_runners_up =
        !goal_.step_time_s && result_.layouts.size() < least_simulated &&
        (result_.layouts.empty() || 2 * least_simulated * result_.layouts.front().work < simulating_budget_);
    return wants_runners_up ? std::numeric_limits<double>::infinity() : time_to_beat() / (1 + rounding);
  }
  // The finalists to simulate next, up to `count`. One that is over the budget is taken only if nothing else
  // has been timed.
  [[nodiscard]] std::vector<Finalist> leaders(std::size_t count) const {
    const std::optional<std::uint32_t> most = space_.scenario().layout.simulations;
    std::vector<Finalist> found;
    double work = simulating_done_;
    const double limit_s = limit();
    for (auto next = finalists_.begin(); next != finalists_.end() && found.size() < count; ++next) {
      if (next->bounded.bound_s >= limit_s ||
          (most ? result_.counts.simulated + found.size() >= *most : work + next->work >= simulating_budget_))
        continue;
      found.push_back(*next);
      work += next->work;
    }
    if (found.empty() && result_.layouts.empty() && !finalists_.empty() &&
        finalists_.begin()->bounded.bound_s < limit_s)
      found.push_back(*finalists_.begin());
    return found;
  }
  // Of the layout that would be simulated next.
  [[nodiscard]] double next_bound() const {
    const std::vector<Finalist> next = leaders(1);
    return next.empty() ? limit() : next.front().bounded.bound_s;
  }
  [[nodiscard]] bool is_over_budget(double work) const {
    return work >= simulating_budget_ && !space_.scenario().layout.simulations;
  }
  [[nodiscard]] bool can_bound(double allowance) const {
    return bounding_done_ <= allowance * bounding_budget_ || space_.scenario().layout.simulations;
  }

  template <class Step>
  static Examined examine(const Step& step) {
    Examined examined;
    try {
      step(examined);
    } catch (const InputError& error) {
      examined = {&LayoutCounts::failed, error.problems().front().message};
    } catch (const StuckError& error) {
      examined = {&LayoutCounts::failed, error.what()};
    } catch (const TooManyRateChanges&) {
      examined.abandoned = true;
    }
    return examined;
  }

  // Returns whether it is still in the running.
  bool note(const Examined& examined) {
    if (examined.ruled_out == nullptr) return true;
    ++(result_.counts.*examined.ruled_out);
    if (result_.first_failure.empty()) result_.first_failure = examined.failure;
    if (examined.ruled_out == &LayoutCounts::too_large &&
        (result_.counts.too_large == 1 || examined.memory_bytes < result_.least_memory_bytes))
      result_.least_memory_bytes = examined.memory_bytes;
    return false;
  }

  void bound(const Layout& layout, double enough_s, Examined& examined) const {
    examined.memory_bytes = space_.memory_of(layout).total();
    if (examined.memory_bytes > result_.gpu_memory_bytes)
      return void(examined.ruled_out = &LayoutCounts::too_large);
    if (space_.recomputes_needlessly(layout))
      return void(examined.ruled_out = &LayoutCounts::needless_recompute);
    Warnings ignored;
    RunSpec spec = space_.jobs_with(layout);
    spec.tunes = false;
    const std::vector<PlacedJob> jobs = place_jobs(cluster_, spec, ignored);
    const PlacedJob& own = jobs[space_.job().value];
    for (const PlacedJob& job : jobs) examined.work += expected_work(cluster_.fabric(), job);
    if (is_over_budget(examined.work)) enough_s = 0;
    examined.bound = bound_pipeline(cluster_, space_.host_on(cluster_, own.gpus), own, calls_,
                                    Time::from_seconds(enough_s * space_.training().iterations));
    // Writing a fully sharded job's programs tunes its gathers.
    if (layout[LayoutKey::zero] == 3 && layout[LayoutKey::shard] == 0)
      examined.bound.work += 2 * work_per_probed_gpu * own.gpus.size() / layout[LayoutKey::pp];
  }

  // A tight bound is within a few percent of the step time, so the lowest marks where to look.
  void note_tight(const BoundedLayout& bounded) {
    lowest_tight_ = std::min(lowest_tight_.value_or(bounded), bounded);
  }

  // Makes finalists of those that are still in the running, and returns whether there were any to try.
  bool bound_all(const std::vector<BoundedLayout>& taken, double limit_s, bool from_queue) {
    std::vector<Examined> round(taken.size());
    parallel_for(size32(round), [&](std::uint32_t i) {
      round[i] = examine(
          [&](Examined& examined) { bound(taken[i].layout, limit_s * (1 + worth_of_budget), examined); });
    });
    for (std::size_t i = 0; i < round.size(); ++i) {
      bounding_done_ += static_cast<double>(round[i].bound.work);
      calls_.merge(round[i].bound.new_calls);
      if (!note(round[i])) continue;
      const double bound_s = round[i].bound.time.seconds() / space_.training().iterations;
      finalists_.insert({bound_s * (1 + worth_of_budget * round[i].work / simulating_budget_),
                         {bound_s, taken[i].layout},
                         round[i].work,
                         round[i].bound.tight});
      if (round[i].bound.tight && !is_over_budget(round[i].work)) note_tight({bound_s, taken[i].layout});
      if (from_queue)
        is_over_budget(round[i].work) ? queue_.postpone(taken[i].layout) : queue_.learn(taken[i], bound_s);
    }
    return !taken.empty();
  }

  // These three return whether there was any layout to take.
  bool bound_next(double limit_s) {
    if (!can_bound(1)) return false;
    if (lowest_tight_) queue_.center_on(lowest_tight_->layout);
    return bound_all(queue_.take(bounded_together, limit_s), limit_s, true);
  }

  bool tighten_next() {
    std::vector<BoundedLayout> loose;
    for (const Finalist& next :
         can_bound(tightening_allowance) ? leaders(simulated_together) : std::vector<Finalist>()) {
      if (!next.tight && !is_over_budget(next.work))
        loose.push_back(finalists_.extract(next).value().bounded);
    }
    return bound_all(loose, limit(), false);
  }

  // The first layout to be timed may take any amount.
  [[nodiscard]] std::optional<std::uint64_t> most_rate_changes() const {
    if (result_.layouts.empty() || space_.scenario().layout.simulations) return std::nullopt;
    return static_cast<std::uint64_t>(abandoned_at * simulating_budget_);
  }

  void simulate(const Cluster& cluster, const Layout& layout, Examined& examined,
                const RunOptions& options = {}) const {
    const RunSpec spec = space_.jobs_with(layout);
    Warnings ignored;
    const std::vector<PlacedJob> jobs = place_jobs(cluster, spec, ignored);
    const RunRecord pass = run_pass(cluster, jobs, spec.main_engine(), options);
    const std::uint32_t job = space_.job().value;
    examined.outcome = training_outcome(std::get<TrainingSpec>(spec.jobs[job].work), jobs[job],
                                        pass.ends[job], space_.gpu());
    examined.work =
        static_cast<double>(std::max(pass.totals.events + pass.totals.flows, pass.totals.rate_changes));
  }

  bool simulate_next() {
    std::vector<BoundedLayout> chosen;
    for (const Finalist& next : leaders(simulated_together))
      chosen.push_back(finalists_.extract(next).value().bounded);
    const RunOptions options{.most_rate_changes = most_rate_changes()};
    std::vector<Examined> round(chosen.size());
    parallel_for(size32(round), [&](std::uint32_t i) {
      round[i] =
          examine([&](Examined& examined) { simulate(cluster_, chosen[i].layout, examined, options); });
    });
    for (std::size_t i = 0; i < round.size(); ++i) {
      simulating_done_ += round[i].abandoned ? abandoned_at * simulating_budget_ : round[i].work;
      if (round[i].abandoned)
        abandoned_.push_back(chosen[i]);
      else if (note(round[i]))
        add({chosen[i].layout, round[i].outcome.value(), chosen[i].bound_s, round[i].work});
    }
    return !chosen.empty();
  }

  void add(const TimedLayout& timed) {
    ++result_.counts.simulated;
    note_tight({timed.lower_bound_s, timed.layout});
    const auto step_time = [](const TimedLayout& each) { return each.outcome.step_time_s; };
    result_.layouts.insert(std::ranges::upper_bound(result_.layouts, step_time(timed), {}, step_time), timed);
  }

  void time_given() {
    if (!space_.given()) return;
    const Layout& layout = *space_.given();
    result_.given_memory_bytes = space_.memory_of(layout).total();
    if (result_.given_memory_bytes > result_.gpu_memory_bytes || !space_.states_sizes()) return;
    goal_.on_progress("the layout as given", 0);
    const Examined examined = examine([&](Examined& own) {
      simulate(cluster_, layout, own);
      own.bound = examine([&](Examined& other) {
                    bound(layout, std::numeric_limits<double>::infinity(), other);
                  }).bound;
    });
    result_.given = examined.outcome;
    // It competes even if the search would not have tried it, unless the user has listed other values.
    const bool is_allowed = std::ranges::all_of(space_.scenario().layout.values, [&](const auto& listed) {
      return std::ranges::count(listed.second, layout[listed.first]) > 0;
    });
    if (result_.given && (queue_.remove(layout) || is_allowed))
      add({layout, *result_.given, examined.bound.time.seconds() / space_.training().iterations,
           examined.work});
  }

  void count_the_rest() {
    const auto count = [this](const BoundedLayout& candidate, std::uint64_t& ruled_out) {
      if (candidate.bound_s * (1 + rounding) >= time_to_beat()) return void(++ruled_out);
      ++result_.counts.left;
      result_.least_bound_left_s =
          std::min(result_.least_bound_left_s.value_or(candidate.bound_s), candidate.bound_s);
    };
    for (const BoundedLayout& each : queue_.rest()) count(each, result_.counts.compute_bound);
    for (const Finalist& each : finalists_) count(each.bounded, result_.counts.pipeline_bound);
    for (const BoundedLayout& each : abandoned_) count(each, result_.counts.pipeline_bound);
  }

  void try_seeds() {
    std::vector<TimedLayout>& layouts = result_.layouts;
    const auto is_close = [&](std::size_t rank) {
      return rank < layouts.size() &&
             are_close(layouts[0].outcome.step_time_s, layouts[rank].outcome.step_time_s);
    };
    // Each is simulated twice more, and all of that may take half as long as the search's simulations.
    std::size_t count = 0;
    for (double work = 0; hashes_flows(cluster_) && count < tried_with_seeds && is_close(count) &&
                          4 * (work += layouts[count].work) < simulating_budget_;)
      ++count;
    result_.seeds_untried = hashes_flows(cluster_) && is_close(1) && count < 2;
    for (std::size_t rank = 0; count > 1 && rank < count; ++rank) {
      goal_.on_progress("other seeds", static_cast<double>(rank) / tried_with_seeds);
      layouts[rank].seeds =
          over_seeds(cluster_, layouts[rank].outcome.step_time_s, [&](const Cluster& reseeded) {
            Examined examined;
            simulate(reseeded, layouts[rank].layout, examined);
            return examined.outcome.value().step_time_s;
          });
    }
  }

  void report_progress() const {
    goal_.on_progress(
        "layouts",
        std::min((bounding_done_ / bounding_budget_ + simulating_done_ / simulating_budget_) / 2, 1.0));
  }

  const LayoutSpace& space_;
  const Cluster& cluster_;
  const LayoutGoal& goal_;
  LayoutQueue queue_;
  std::set<Finalist> finalists_;
  std::vector<BoundedLayout> abandoned_;
  std::optional<BoundedLayout> lowest_tight_;
  CallTimes calls_;
  double bounding_budget_;
  double simulating_budget_;
  double bounding_done_ = 0;
  double simulating_done_ = 0;
  LayoutResult result_;
};

}  // namespace

LayoutResult search_layouts(const LayoutSpace& space, const Cluster& cluster, const LayoutGoal& goal) {
  return LayoutSearch(space, cluster, goal).search();
}

}  // namespace closim::inline layout
