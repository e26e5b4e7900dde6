#include "sim/layout/layout_search.hpp"

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "sim/analysis/summaries.hpp"
#include "sim/layout/layout_queue.hpp"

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
constexpr double simulating_work = 15'000;
constexpr double least_gpus_simulated = 20'000;
// On a congested fabric the solver's changes of rate outnumber the events, and count in their place. They
// cannot be foreseen, so a simulation is abandoned when they reach this share of the budget.
constexpr double abandoned_at = 0.25;
// Past its budget, bounding may go on by this factor, but only for layouts that are about to be simulated.
constexpr double tightening_allowance = 1.3;
// A layout that would take the whole budget to simulate goes first only if its bound is lower by this share.
constexpr double worth_of_budget = 0.04;
// A bound and a simulation round differently.
constexpr double rounding = 1e-7;

struct Simulated {
  std::optional<TrainingOutcome> step = {};  // none if it was abandoned
  double work = 0;

  CLOSIM_FIELDS(step, work)
};

struct Examined : Simulated {
  std::uint64_t LayoutCounts::*ruled_out = nullptr;
  std::string failure = {};
  double memory_bytes = 0;
  PipelineBound bound = {};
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
  LayoutSearch(const LayoutSpace& space, const Cluster& cluster, const LayoutGoal& goal, Study& study)
      : space_(space),
        cluster_(cluster),
        goal_(goal),
        study_(study),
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
    if (!goal_.step_time_s && study_.left == 0) try_seeds();
    return result_;
  }

 private:
  [[nodiscard]] double time_to_beat() const {
    const double goal = goal_.step_time_s.value_or(std::numeric_limits<double>::infinity());
    return result_.layouts.empty() || goal_.finds_all ? goal : std::min(goal, result_.layouts.front().time_s);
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
          (most ? result_.counts.simulated + left_to_shards_ + found.size() >= *most
                : work + next->work >= simulating_budget_))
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
      examined = {{}, &LayoutCounts::failed, error.problems().front().message};
    } catch (const StuckError& error) {
      examined = {{}, &LayoutCounts::failed, error.what()};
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
    if (examined.memory_bytes > result_.gpu_memory_bytes) {
      examined.ruled_out = &LayoutCounts::too_large;
    } else if (space_.recomputes_needlessly(layout)) {
      examined.ruled_out = &LayoutCounts::needless_recompute;
    }
    if (examined.ruled_out != nullptr) return;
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
      if (from_queue && is_over_budget(round[i].work)) queue_.postpone(taken[i].layout);
      if (from_queue && !is_over_budget(round[i].work)) queue_.learn(taken[i], bound_s);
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

  [[nodiscard]] std::string key_of(const Layout& layout, std::uint64_t seed,
                                   std::optional<std::uint64_t> most_changes) const {
    return fmt::format("{}{}, seed {}, rate changes {}", goal_.design,
                       fmt::join(space_.settings_of(layout), " "), seed, most_changes.value_or(0));
  }

  [[nodiscard]] Simulated simulate(const Layout& layout, std::uint64_t seed,
                                   std::optional<std::uint64_t> most_changes = {}) const {
    return study_.evaluate<Simulated>(key_of(layout, seed, most_changes), [&]() -> Simulated {
      const Cluster cluster = cluster_.with_seed(seed);
      const RunSpec spec = space_.jobs_with(layout);
      Warnings ignored;
      const std::vector<PlacedJob> jobs = place_jobs(cluster, spec, ignored);
      try {
        const RunRecord pass =
            run_pass(cluster, jobs, spec.main_engine(), {.most_rate_changes = most_changes});
        return {
            describe_job(spec.jobs[space_.job().value], space_.job(), pass).training,
            static_cast<double>(std::max(pass.totals.events + pass.totals.flows, pass.totals.rate_changes))};
      } catch (const TooManyRateChanges&) {
        return {{}, abandoned_at * simulating_budget_};
      }
    });
  }

  // A layout that is left to another shard uses up this one's budget too, so each simulates its share of the
  // best.
  bool simulate_next() {
    const std::vector<Finalist> next = leaders(simulated_together);
    const std::optional<std::uint64_t> most_changes = most_rate_changes();
    std::vector<BoundedLayout> chosen;
    for (const Finalist& finalist : next) {
      finalists_.erase(finalist);
      const Layout& layout = finalist.bounded.layout;
      const std::uint64_t number = hash_text(0, key_of(layout, 0, {}));
      if (goal_.design.empty() && study_.leaves(number, key_of(layout, seed(), most_changes))) {
        ++left_to_shards_;
        simulating_done_ += finalist.work;
      } else {
        chosen.push_back(finalist.bounded);
      }
    }
    std::vector<Examined> round(chosen.size());
    parallel_for(size32(round), [&](std::uint32_t i) {
      round[i] = examine(
          [&](Simulated& simulated) { simulated = simulate(chosen[i].layout, seed(), most_changes); });
    });
    for (std::size_t i = 0; i < round.size(); ++i) {
      simulating_done_ += round[i].work;
      if (!note(round[i])) continue;
      if (round[i].step) add(chosen[i], round[i]);
      if (!round[i].step) abandoned_.push_back(chosen[i]);
    }
    return !next.empty();
  }

  [[nodiscard]] std::uint64_t seed() const { return cluster_.spec().seed; }

  void add(const BoundedLayout& bounded, const Simulated& simulated) {
    ++result_.counts.simulated;
    note_tight(bounded);
    const TrainingOutcome& step = simulated.step.value();
    result_.layouts.insert(std::ranges::upper_bound(result_.layouts, step.step_time_s, {}, &Outcome::time_s),
                           {{.settings = space_.settings_of(bounded.layout), .time_s = step.step_time_s},
                            bounded.layout,
                            step,
                            bounded.bound_s,
                            simulated.work});
  }

  void time_given() {
    if (!space_.given()) return;
    const Layout& layout = *space_.given();
    result_.given_memory_bytes = space_.memory_of(layout).total();
    if (result_.given_memory_bytes > result_.gpu_memory_bytes || !space_.states_sizes()) return;
    study_.report_progress("the layout as given", 0);
    const Examined examined = examine([&](Examined& own) {
      static_cast<Simulated&>(own) = simulate(layout, seed());
      own.bound = examine([&](Examined& other) {
                    bound(layout, std::numeric_limits<double>::infinity(), other);
                  }).bound;
    });
    result_.given = examined.step;
    // It competes even if the search would not have tried it, unless the user has listed other values.
    const bool is_allowed = std::ranges::all_of(space_.scenario().layout.values, [&](const auto& listed) {
      return std::ranges::count(listed.second, layout[listed.first]) > 0;
    });
    if (result_.given && (queue_.remove(layout) || is_allowed))
      add({examined.bound.time.seconds() / space_.training().iterations, layout}, examined);
  }

  void count_the_rest() {
    const auto count = [this](const BoundedLayout& candidate, std::uint64_t& ruled_out) {
      if (candidate.bound_s * (1 + rounding) >= time_to_beat()) {
        ++ruled_out;
        return;
      }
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
    if (!hashes_flows(cluster_.spec().network.routing.name, cluster_.fabric().cable_tiers())) return;
    const auto is_close = [&](std::size_t rank) {
      return rank < layouts.size() && are_close(layouts[0].time_s, layouts[rank].time_s);
    };
    // Each is simulated twice more, and all of that may take half as long as the search's simulations.
    std::size_t count = 0;
    for (double work = 0; count < tried_with_seeds && is_close(count); ++count) {
      work += layouts[count].work;
      if (4 * work >= simulating_budget_) break;
    }
    result_.seeds_untried = is_close(1) && count < 2;
    for (std::size_t rank = 0; count > 1 && rank < count; ++rank) {
      study_.report_progress("other seeds", static_cast<double>(rank) / tried_with_seeds);
      layouts[rank].seeds = over_seeds(seed(), layouts[rank].time_s, [&](std::uint64_t other) {
        return simulate(layouts[rank].layout, other).step.value().step_time_s;
      });
    }
  }

  void report_progress() const {
    const double done = (bounding_done_ / bounding_budget_ + simulating_done_ / simulating_budget_) / 2;
    if (goal_.design.empty()) study_.report_progress("layouts", std::min(done, 1.0));
  }

  const LayoutSpace& space_;
  const Cluster& cluster_;
  const LayoutGoal& goal_;
  Study& study_;
  LayoutQueue queue_;
  std::set<Finalist> finalists_;
  std::vector<BoundedLayout> abandoned_;
  std::optional<BoundedLayout> lowest_tight_;
  CallTimes calls_;
  double bounding_budget_;
  double simulating_budget_;
  double bounding_done_ = 0;
  double simulating_done_ = 0;
  std::uint64_t left_to_shards_ = 0;
  LayoutResult result_;
};

}  // namespace

LayoutResult search_layouts(const LayoutSpace& space, const Cluster& cluster, const LayoutGoal& goal,
                            Study& study) {
  return LayoutSearch(space, cluster, goal, study).search();
}

}  // namespace closim::inline layout
