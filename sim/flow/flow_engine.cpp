#include "sim/flow/flow_engine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "sim/flow/flow_meter.hpp"
#include "sim/flow/max_min.hpp"

namespace closim {
namespace {

// A finished flow's buffer is kept for the next one unless it is larger than this.
constexpr std::size_t most_kept_uses = 256;
constexpr std::uint32_t instants_between_reports = 16;

class FlowEngine final : TransferSink {
 public:
  FlowEngine(std::span<const PlacedJob> jobs, const FlowNetwork& network, LinkLoads* loads,
             const EngineHooks& hooks)
      : hooks_(hooks),
        partitions_(network.fabric()),
        link_homes_(partitions_.of_links()),
        executor_(jobs, network.fabric(), partitions_),
        solver_(network.links.capacities(), link_homes_, partitions_.count()),
        meter_(network, link_homes_, partitions_.count(), loads, hooks),
        next_(partitions_.count()) {
    homes_.reserve(partitions_.count());
    for (const PartitionId id : next_.ids()) {
      homes_.emplace_back(network);
      next_[id] = executor_.next_time(id);
    }
  }

  EngineRun run() {
    const Stopwatch watch;
    double hook_seconds = 0;
    for (std::uint64_t instant = 0; advance_clock(); ++instant) {
      hook_seconds += meter_.flush(run_instant());
      if (hooks_.on_progress && instant % instants_between_reports == 0) report_progress();
    }
    EngineRun result{.ends = executor_.job_ends(), .seconds = watch.seconds() - hook_seconds};
    meter_.close();
    for (const Home& home : homes_) result.flows += home.flows_started;
    result.events = executor_.ops_done() + 2 * result.flows;
    return result;
  }

 private:
  struct Request {
    Ticket ticket;
    Label label;
    std::uint32_t flows_left;
    Time start;
    Time finish;
  };
  struct alignas(64) Home {
    explicit Home(const FlowNetwork& network) : mapper(network) {}

    FlowMapper mapper;
    Pool<FlowId, Flow> flows;
    Pool<RequestId, Request> requests;
    FinishQueue draining;
    Agenda<Ticket> arriving;      // requests whose last byte is on its way
    std::vector<FlowId> removed;  // the solver may still look at them
    std::uint64_t flows_started = 0;
    std::uint64_t flows_ended = 0;
  };

  bool advance_clock() {
    now_ = std::ranges::min(next_);
    if (now_ > Time::horizon() && now_ != Time::never()) {
      throw StuckError(fmt::format("the jobs run past the end of simulated time, {}; make them smaller",
                                   format_time(Time::horizon())));
    }
    return now_ != Time::never();
  }

  // Returns the partitions that took part.
  PartitionSet run_instant() {
    PartitionSet busy;
    for (const PartitionId id : next_.ids()) {
      if (next_[id] == now_) busy.add(id);
    }
    PartitionSet touched;
    while (!busy.empty()) {
      // Partitions seldom fall due together by chance, so several at once mean a large batch.
      busy.for_each_in_parallel(busy.size() * PartitionSet::tasks_to_wake / 4,
                                [this](PartitionId id) { run_partition(id); });
      touched.add(busy);
      busy = executor_.exchange(busy, now_);
    }
    solver_.solve(touched);
    PartitionSet changed = solver_.changes().take_homes();
    changed.add(touched);
    std::size_t tasks = 0;
    changed.for_each(
        [&](PartitionId id) { tasks += solver_.changes().count(id) + homes_[id].removed.size(); });
    changed.for_each_in_parallel(tasks, [this](PartitionId id) { reschedule(id); });
    return touched;
  }

  void run_partition(PartitionId id) {
    Home& home = homes_[id];
    while (home.draining.next() <= now_) {
      Flow& flow = home.draining.pop();
      meter_.ran(flow, id, now_);
      solver_.remove(flow);
      end_flow(id, flow);
    }
    do {
      while (home.arriving.next() <= now_) executor_.complete(id, home.arriving.pop(), now_);
      executor_.run(id, now_, *this);
    } while (home.arriving.next() <= now_);
  }

  void start(PartitionId id, Ticket ticket, Label label, const TransferList& list) override {
    Home& home = homes_[id];
    if (list.transfers.empty()) return home.arriving.add(now_, ticket);
    const RequestId request = home.requests.acquire();
    home.requests[request] = {ticket, label, size32(list.transfers), now_, now_};
    home.flows_started += list.transfers.size();
    for (const Transfer& transfer : list.transfers) {
      const FlowId flow_id = home.flows.acquire();
      Flow& flow = home.flows[flow_id];
      const FlowMapper::Demand demand = home.mapper.map(list.edges_of(transfer), flow.uses);
      flow.id = flow_id;
      flow.request = request;
      flow.edges = transfer.edge_count;
      flow.bytes = flow.remaining = demand.bytes;
      flow.line_rate = demand.line_rate;
      flow.latency = Time::rounded(demand.latency * static_cast<double>(transfer.steps));
      flow.pace = 0;
      flow.held_by = {};
      flow.updated = now_;
      meter_.started(flow, id, list.edges_of(transfer));
      flow.uses.empty() ? end_flow(id, flow) : solver_.add(flow, id);
    }
  }

  void end_flow(PartitionId id, const Flow& flow) {
    Home& home = homes_[id];
    Request& request = home.requests[flow.request];
    meter_.ended(flow, id, request.label, request.start, now_ + flow.latency);
    home.removed.push_back(flow.id);
    ++home.flows_ended;
    request.finish = std::max(request.finish, now_ + flow.latency);
    if (--request.flows_left > 0) return;
    home.arriving.add(request.finish, request.ticket);
    home.requests.release(flow.request);
  }

  void reschedule(PartitionId id) {
    Home& home = homes_[id];
    solver_.changes().drain(id, [&](Variable& variable) {
      auto& flow = static_cast<Flow&>(variable);
      if (flow.rate == flow.pace && flow.bottleneck == flow.held_by) return;
      const bool is_new = !flow.held_by.valid();
      meter_.ran(flow, id, now_);
      flow.retime(now_);
      is_new ? home.draining.add(flow) : home.draining.update(flow);
    });
    for (const FlowId flow : home.removed) {
      if (home.flows[flow].uses.capacity() > most_kept_uses) home.flows[flow].uses = std::vector<Use>();
      home.flows.release(flow);
    }
    home.removed.clear();
    next_[id] = std::min({home.draining.next(), home.arriving.next(), executor_.next_time(id)});
  }

  // One operation may be millions of flows, so the flows stand in while few operations have ended.
  void report_progress() {
    std::uint64_t started = 0;
    std::uint64_t ended = 0;
    for (const Home& home : homes_) {
      started += home.flows_started;
      ended += home.flows_ended;
    }
    const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
    hooks_.on_progress(
        std::max(real(executor_.ops_done()) / real(executor_.ops_in_all()),
                 executor_.ops_done() == 0 ? real(ended) / real(started + executor_.ops_in_all()) : 0));
  }

  const EngineHooks& hooks_;
  Partitions partitions_;
  IdVector<LinkId, PartitionId> link_homes_;
  Executor executor_;
  MaxMin solver_;
  FlowMeter meter_;
  IdVector<PartitionId, Home> homes_;
  IdVector<PartitionId, Time> next_;
  Time now_;
};

}  // namespace

EngineRun run_flow_engine(std::span<const PlacedJob> jobs, const FlowNetwork& network, LinkLoads* loads,
                          const EngineHooks& hooks) {
  return FlowEngine(jobs, network, loads, hooks).run();
}

}  // namespace closim
