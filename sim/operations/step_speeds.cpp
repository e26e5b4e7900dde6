#include "sim/operations/step_speeds.hpp"

#include "base/parallel.hpp"
#include "sim/flow/flow_engine.hpp"

namespace closim::inline operations {
namespace {

// The passes together simulate about this many flows, each counted once for each port of its NIC. The count
// follows from the scenario and not from the clock, so that results repeat.
constexpr std::uint64_t flow_budget = 200'000'000;
constexpr std::uint64_t flows_worth_of_setup = 10'000;
constexpr std::uint32_t fewest_timed_states = 8;
constexpr std::uint32_t first_timed_states = 32;
constexpr double wanted_error = 0.001;
// Past its budget, a job goes on up to this many states while its error is above this.
constexpr std::uint32_t always_afforded = 648;
constexpr double tolerated_error = 0.0025;

std::uint32_t states_in_budget(const Operations& operations) {
  const std::uint64_t cost = operations.use.flows * operations.cluster.spec().fabric.host.ports_per_nic +
                             operations.cluster.fabric().cables().size() + flows_worth_of_setup;
  return std::max(static_cast<std::uint32_t>(flow_budget / cost), fewest_timed_states);
}

// Returns false, with speeds of 0, if some GPUs have no route to each other.
bool time_state(const Operations& operations, const DegradedState& state, IdVector<JobId, double>& speeds) {
  const Cluster cluster = operations.cluster.with_cables_down(state.cables_down);
  std::vector<PlacedJob> jobs;
  Warnings ignored;
  for (const JobId job : state.gpus.ids()) {
    if (!state.gpus[job].empty())
      jobs.push_back(place_job(cluster, operations.jobs, job, state.gpus[job], ignored));
  }
  speeds.assign(state.gpus.size(), 1);
  try {
    const std::vector<Time> times = run_pass(cluster, jobs, flow::make_flow_engine).times();
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const Time healthy = operations.use.times[jobs[i].id];
      if (times[i] > healthy) speeds[jobs[i].id] = healthy / times[i];
    }
    return true;
  } catch (const StuckError&) {
    std::ranges::fill(speeds, 0);
    return false;
  }
}

}  // namespace

StepSpeeds::StepSpeeds(const Operations& operations, std::span<const History> histories,
                       const std::function<void(double)>& on_progress, Warnings& warnings)
    : operations_(operations),
      groups_(
          histories, operations.spec.duration,
          operations.spec.timed_states.value_or(std::min(first_timed_states, states_in_budget(operations)))) {
  time_groups(histories, on_progress, warnings);
  const std::uint32_t budget = operations.spec.timed_states.value_or(states_in_budget(operations));
  const std::uint32_t most = operations.spec.timed_states.value_or(std::max(budget, always_afforded));
  for (std::uint32_t count = size32(groups_.typical());
       count < most && error() > (count < budget ? wanted_error : tolerated_error);) {
    count = std::min(3 * count, most);
    groups_ = StateGroups(histories, operations.spec.duration, count);
    time_groups(histories, on_progress, warnings);
  }
}

void StepSpeeds::time_groups(std::span<const History> histories,
                             const std::function<void(double)>& on_progress, Warnings& warnings) {
  std::deque<DegradedState> states;
  std::vector<IdVector<JobId, double>*> speeds;
  std::vector<std::map<std::size_t, DegradedState*>> by_seed(histories.size());
  for (const StateGroups::Typical& typical : groups_.typical()) {
    const auto [entry, is_new] = speeds_.try_emplace(typical.identity);
    if (!is_new) continue;
    speeds.push_back(&entry->second);
    by_seed[typical.seed][typical.period] = &states.emplace_back();
  }
  parallel_for(size32(histories), [&](std::uint32_t seed) {
    if (!by_seed[seed].empty()) find_states(operations_, seed, by_seed[seed]);
  });
  if (!states.empty() && operations_.cluster.routes().router->sprays() && !warnings.has("coarse-spraying")) {
    const Cluster worst =
        operations_.cluster.with_cables_down(std::ranges::max(states, {}, [](const DegradedState& state) {
                                               return state.cables_down.size();
                                             }).cables_down);
    const Router& router = *worst.routes().router;
    if (const auto coarse = name_coarse_spraying(router, router.health())) warnings.push_back(*coarse);
  }
  std::atomic<bool> all_routed = true;
  parallel_for_with_progress(size32(states), on_progress, [&](std::uint32_t index) {
    if (!time_state(operations_, states[index], *speeds[index])) all_routed = false;
  });
  if (!all_routed)
    warnings.add("no-route",
                 "In some states every GPU has a live port, and yet some have no route to each other. That "
                 "time counts as degraded, with no progress.");
}

// A group has one sample, so its variance is taken from the difference to its neighbor's. The job with the
// largest error counts.
double StepSpeeds::error() const {
  const IdVector<GroupId, StateGroups::Typical>& groups = groups_.typical();
  double worst = 0;
  for (const JobId job : operations_.use.gpus.ids()) {
    double mean = 1;
    double variance = 0;
    for (const GroupId group : groups.ids()) {
      const double speed = speeds_in(group)[job];
      const double neighbors =
          groups.size() == 1 ? 1 : speeds_in(GroupId{group.value == 0 ? 1 : group.value - 1})[job];
      mean -= groups[group].share * (1 - speed);
      if (!groups[group].alone) variance += std::pow(groups[group].share * (speed - neighbors), 2) / 2;
    }
    if (variance > 0) worst = std::max(worst, std::sqrt(variance) / mean);
  }
  return worst;
}

std::vector<double> StepSpeeds::of(const History& history, JobId job) const {
  std::vector<double> speeds;
  speeds.reserve(history.periods.size());
  for (const Period& period : history.periods) {
    const GroupId group = groups_.group_of(period);
    speeds.push_back(group.valid() ? speeds_in(group)[job] : 1);
  }
  return speeds;
}

}  // namespace closim::inline operations
