#include "sim/flow/flow_engine.hpp"

#include <algorithm>
#include <bit>

#include "sim/flow/flow_partition.hpp"
#include "workloads/collectives/algorithms.hpp"

namespace closim::flow {
namespace {

// The state of this many GPUs and their links fits a core's cache.
constexpr std::uint32_t gpus_per_partition = 2048;
// Of the phases that repeat, over all partitions. With its booking, a use takes 40 bytes.
constexpr std::size_t most_kept_uses = 24'000'000;
constexpr std::uint32_t instants_between_reports = 16;
// The meter sees only the mean rates of flows on virtual clocks. Each mean covers at most 1/64 of the run so
// far.
constexpr std::int64_t meterings_in_span = 64;

// A kept phase's paths must last, and its flows must run to their end and need no record.
bool can_keep_phases(const EngineSetup& setup) {
  return !setup.network_changes && !setup.hooks.on_edge &&
         (setup.loads == nullptr || !setup.loads->intervals) &&
         std::ranges::none_of(setup.jobs, &PlacedJob::repeats);
}

// Switch trees load single links, and an edge's record cannot be taken back for a second pass.
std::optional<SprayDetail> spray_detail_for(const EngineSetup& setup) {
  bool in_switches = false;
  for (const PlacedJob& job : setup.jobs) {
    job.workload.for_each_collective([&](const Op& op) {
      in_switches |= op.collective.algorithm != Collective::automatic &&
                     algorithms()[op.collective.algorithm].in_switches;
    });
  }
  if (setup.plain || in_switches) return std::nullopt;
  return setup.hooks.on_edge ? SprayDetail::full() : setup.spray_detail;
}

class FlowEngine final : public Engine {
 public:
  FlowEngine(const EngineSetup& setup, Limits limits)
      : limits_(limits),
        spray_detail_(spray_detail_for(setup)),
        network_(std::in_place, setup.network, limits, spray_detail_),
        partitions_(network_->fabric(), gpus_per_partition),
        link_partitions_(partitions_.of_links()),
        solver_(std::in_place, network_->capacities, link_partitions_, partitions_.count()),
        meter_(*network_, link_partitions_, partitions_.count(), setup.loads, setup.hooks),
        context_{setup, *network_, *solver_, meter_, {setup.tolerance}},
        next_(partitions_.count()) {
    states_.reserve(partitions_.count());
    for (const PartitionId id : next_.ids())
      states_.emplace_back(context_, id, most_kept_uses / partitions_.count());
  }

  [[nodiscard]] const Partitions& partitions() const override { return partitions_; }
  [[nodiscard]] bool exchanges_at_once() const override { return true; }

  void start(PartitionId id, WorkRequestId wr_id, Label label, const Phase& phase) override {
    states_[id].start(wr_id, label, phase);
  }

  bool advance(Executor& executor, Time until) override {
    if (std::exchange(context_.executor, &executor) == nullptr && can_keep_phases(context_.setup) &&
        executor.calls_repeat())
      context_.bookings.emplace(network_->capacities.size());
    // A recording needs each flow's own rates.
    if (!context_.bookings && !context_.setup.plain) context_.solver.allow_dense();
    for (const PartitionId id : next_.ids()) next_[id] = states_[id].next_time();
    for (PartitionSet touched = partitions_.all();;) {
      if (until == Time::never()) touched.for_each([this](PartitionId id) { states_[id].refuse_stalled(); });
      const Time next =
          std::min(std::ranges::min(next_), context_.clocks ? context_.clocks->next() : Time::never());
      if (executor.has_ended_work() || std::min(next, until) == Time::never()) return false;
      context_.now = std::min(next, until);
      refuse_time_past_horizon(context_.now);
      if (next > until) return true;
      touched = run_instant();
      hook_seconds_ += meter_.flush(touched);
      if (rate_changes_ > context_.setup.most_rate_changes.value_or(rate_changes_))
        throw TooManyRateChanges();
      if (std::has_single_bit(++instants_)) check_spray_detail();
      if (context_.setup.hooks.on_progress && instants_ % instants_between_reports == 1) report_progress();
    }
  }

  void cancel(JobId job) override {
    end_dense();
    in_every_partition([job](FlowPartition& state) { state.cancel(job); });
  }

  void apply(const Network& changed) override {
    end_dense();
    const Router& router = *changed.router;
    const bool keeps_paths = &router == network_->network.router.get() || router.traits().stable;
    const bool in_place = !router.sprays() && keeps_paths && !context_.setup.plain;
    in_place ? change_in_place(changed) : rebuild(changed);
    partitions_.all().for_each_in_parallel(in_place ? 0 : PartitionSet::tasks_to_wake,
                                           [this](PartitionId id) { states_[id].route_again(); });
    settle_rates(partitions_.all());
    meter_.flush(partitions_.all());
  }

  EngineTotals finish() override {
    check_spray_detail();
    EngineTotals totals{.dense_solves = dense_solves_,
                        .rate_changes = rate_changes_,
                        .hook_seconds = hook_seconds_,
                        .tolerance = context_.setup.tolerance,
                        .held_by_switch_links = held_tiers().any()};
    for (FlowPartition& state : states_) {
      state.finish();
      totals.flows += state.flows_started();
      totals.replays += state.replays();
    }
    meter_.close();
    totals.events = 2 * totals.flows;
    return totals;
  }

 private:
  template <class Body>
  void in_every_partition(const Body& body) {
    partitions_.all().for_each_in_parallel(PartitionSet::tasks_to_wake,
                                           [&](PartitionId id) { body(states_[id]); });
  }

  void change_in_place(const Network& changed) {
    if (changed.router != network_->network.router) {
      for (FlowPartition& state : states_) state.unroute_detoured();
    }
    const std::vector<LinkId> links = network_->change_to(changed);
    for (const LinkId link : links) {
      for (const Member& member : context_.solver.members(link))
        states_[PartitionId{member.variable->partition}].unroute(static_cast<Flow&>(*member.variable));
    }
    settle_rates(partitions_.all());
    for (const LinkId link : links) context_.solver.set_capacity(link, network_->capacities[link]);
  }

  void rebuild(const Network& changed) {
    in_every_partition([](FlowPartition& state) { state.unroute_all(); });
    meter_.close();
    check_spray_detail();
    network_.emplace(changed, limits_, spray_detail_);
    solver_.emplace(network_->capacities, link_partitions_, partitions_.count());
  }

  [[nodiscard]] HeldTiers held_tiers() const {
    HeldTiers held;
    for (const FlowPartition& state : states_) held |= state.held_tiers();
    return held;
  }

  void check_spray_detail() {
    if (network_->peaks && spray_detail_ && network_->peaks->refine(held_tiers(), *spray_detail_))
      throw NeedsSprayDetail(*spray_detail_);
  }

  // Returns the partitions of the flows that end.
  PartitionSet advance_clocks() {
    PartitionSet ending;
    if (!context_.clocks) return ending;
    for (Flow* const flow : context_.clocks->advance(context_.now)) {
      states_[PartitionId{flow->partition}].finish_now(*flow);
      ending.add(PartitionId{flow->partition});
    }
    return ending;
  }

  void end_dense() {
    if (!context_.clocks) return;
    context_.clocks->advance(context_.now);
    context_.solver.end_dense();
    reschedule({});
  }

  // Returns the partitions that took part.
  PartitionSet run_instant() {
    PartitionSet busy = advance_clocks();
    for (const PartitionId id : next_.ids()) {
      if (next_[id] == context_.now) busy.add(id);
    }
    PartitionSet touched;
    while (!busy.empty()) {
      // Partitions seldom fall due together by chance, so several at once mean a large batch.
      busy.for_each_in_parallel(busy.size() * PartitionSet::tasks_to_wake / 4,
                                [this](PartitionId id) { states_[id].run(*this); });
      touched.add(busy);
      busy = context_.executor->exchange(busy, context_.now);
    }
    if (context_.bookings) touched.add(book_links(*context_.bookings, touched));
    settle_rates(touched);
    return touched;
  }

  // Returns the partitions whose requests were disturbed.
  PartitionSet book_links(LinkBookings& bookings, PartitionSet touched) {
    touched.for_each([&](PartitionId id) { states_[id].remove_bookings(bookings); });
    touched.for_each([&](PartitionId id) { states_[id].add_bookings(bookings, disturbed_); });
    PartitionSet resuming;
    for (const Booking* const booking : disturbed_) {
      states_[booking->partition].disturb(booking->request);
      resuming.add(booking->partition);
    }
    disturbed_.clear();
    std::size_t flows = 0;
    resuming.for_each([&](PartitionId id) { flows += states_[id].flows_to_resume(); });
    resuming.for_each_in_parallel(flows, [this](PartitionId id) { states_[id].resume_disturbed(); });
    return resuming;
  }

  void settle_rates(PartitionSet touched) {
    context_.solver.solve(touched);
    reschedule(touched);
  }

  void reschedule(PartitionSet touched) {
    MaxMin& solver = context_.solver;
    std::optional<VirtualClocks>& clocks = context_.clocks;
    if (clocks && !solver.dense()) {
      for (FlowPartition& state : states_) state.leave_clocks();
      clocks.reset();
    }
    PartitionSet changed = solver.changes().take_partitions();
    changed.add(touched);
    std::size_t tasks = 0;
    changed.for_each([&](PartitionId id) {
      rate_changes_ += solver.changes().count(id);
      tasks += solver.changes().count(id) + states_[id].flows_removed();
    });
    changed.for_each_in_parallel(clocks ? 0 : tasks, [this](PartitionId id) {
      states_[id].reschedule();
      next_[id] = states_[id].next_time();
    });
    if (solver.dense()) run_clocks();
  }

  void run_clocks() {
    ++dense_solves_;
    if (!context_.clocks) {
      context_.clocks.emplace(context_.tolerance, context_.now);
      for (const PartitionId id : next_.ids()) {
        states_[id].join_clocks();
        next_[id] = states_[id].next_time();
      }
    } else if (context_.setup.loads != nullptr && context_.now >= next_metering_) {
      for (FlowPartition& state : states_) state.meter_clocks();
      const Time start = std::ranges::min_element(context_.setup.jobs, {}, &PlacedJob::start)->start;
      next_metering_ = context_.now + (context_.now - start) / meterings_in_span;
    }
    context_.clocks.value().set_rates(context_.solver);
  }

  // One operation may be millions of flows, so the flows stand in while few operations have ended.
  void report_progress() {
    std::uint64_t started = 0;
    std::uint64_t ended = 0;
    for (const FlowPartition& state : states_) {
      started += state.flows_started();
      ended += state.flows_ended();
    }
    const Executor& executor = *context_.executor;
    const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
    context_.setup.hooks.on_progress(
        std::max(real(executor.ops_done()) / real(executor.ops_in_all()),
                 executor.ops_done() == 0 ? real(ended) / real(started + executor.ops_in_all()) : 0));
  }

  Limits limits_;
  std::optional<SprayDetail> spray_detail_;
  // This and the solver are made anew, in place, by rebuild().
  std::optional<FlowNetwork> network_;
  Partitions partitions_;
  IdVector<LinkId, PartitionId> link_partitions_;
  std::optional<MaxMin> solver_;
  FlowMeter meter_;
  FlowContext context_;
  IdVector<PartitionId, FlowPartition> states_;
  IdVector<PartitionId, Time> next_;
  std::vector<Booking*> disturbed_;
  Time next_metering_;
  std::uint64_t instants_ = 0;
  std::uint64_t dense_solves_ = 0;
  std::uint64_t rate_changes_ = 0;
  double hook_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_flow_engine(const EngineSetup& setup) {
  return std::make_unique<FlowEngine>(setup, Limits::all_links);
}

std::unique_ptr<Engine> make_uncontended_engine(const EngineSetup& setup) {
  return std::make_unique<FlowEngine>(setup, Limits::host_links);
}

}  // namespace closim::flow
