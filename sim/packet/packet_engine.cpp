#include "sim/packet/packet_engine.hpp"

#include "sim/packet/queue_statistics.hpp"
#include "sim/packet/switches.hpp"
#include "sim/packet/transfers.hpp"

namespace closim::packet {
namespace {

// A packet is far more work than a flow, so far smaller partitions repay a thread.
constexpr std::uint32_t gpus_per_shard = 64;
constexpr std::size_t events_per_block = 8;  // on average
constexpr Time first_interval = Time::nanoseconds(1000);

bool may_lose(const EngineSetup& setup) {
  const PacketSpec& spec = setup.network.spec.packet;
  return spec.flow_control == FlowControl::none || setup.network_changes || missing_headroom(setup.network) ||
         (setup.network.router->sprays() && spec.recovery == Recovery::go_back_n);
}

class PacketEngine final : public Engine {
 public:
  explicit PacketEngine(const EngineSetup& setup)
      : setup_(setup),
        fabric_(setup.network.router->fabric()),
        router_(setup.network.router),
        partitions_(fabric_, gpus_per_shard),
        ports_(setup.network, partitions_, setup.loads),
        window_length_(std::min(ports_.lookahead(), longest_window)),
        calendar_(partitions_.count()),
        round_trip_(fabric_round_trip(setup.network)),
        switches_(setup.network, ports_, round_trip_, partitions_.count()),
        connections_(setup.network, round_trip_, partitions_.count()),
        nics_(setup.network, ports_, connections_, partitions_.count(), may_lose(setup)),
        fast_forward_(setup.skipping_tolerance() > 0
                          ? std::make_unique<FastForward>(setup, Freezer(partitions_, shards_, ports_, nics_),
                                                          partitions_.count(), round_trip_, report_)
                          : nullptr),
        transfers_(setup, partitions_, shards_, connections_, nics_, fast_forward_.get()) {
    shards_.reserve(partitions_.count());
    partitions_.all().for_each([&](PartitionId id) {
      shards_.emplace_back(id, calendar_, window_length_, ports_.groups_in(id), fabric_.cable_tiers());
    });
    const PacketSpec& spec = setup.network.spec.packet;
    report_.flow_control = flow_control_names()[static_cast<std::size_t>(spec.flow_control)];
    report_.congestion_control = setup.network.transport.is_tcp() ? "reno" : spec.congestion_control->name;
    report_.window = window_length_;
    report_.interval = first_interval;
    report_.tiers.resize(fabric_.cable_tiers());
    if (setup.loads != nullptr) setup.loads->history.reset();
  }

  [[nodiscard]] const Partitions& partitions() const override { return partitions_; }

  void start(PartitionId partition, WorkRequestId wr_id, Label label, const Phase& phase) override {
    transfers_.start(partition, wr_id, label, phase);
  }

  // Skips the windows in which nothing happens.
  bool advance(Executor& executor, Time until) override {
    while (!executor.has_ended_work()) {
      Window next = woken_.empty() ? calendar_.next_window() : window_ + 1;
      partitions_.all().for_each(
          [&](PartitionId id) { next = std::min(next, window_of(executor.next_time(id))); });
      const bool idle = next == Calendar::no_window && !(fast_forward_ && fast_forward_->skips());
      const Window next_skip = idle ? Calendar::no_window : next_fast_forward();
      next = std::min(next, next_skip);
      if (until != Time::never() && window_of(until) <= next) return true;
      if (idle) {
        refuse_deadlock();
        break;
      }
      window_ = next;
      refuse_time_past_horizon(window_length_ * window_);
      if (next_skip == window_) run_fast_forward(until);
      run_window(executor, until == Time::never());
    }
    return false;
  }

  void apply(const Network& changed) override {
    router_ = changed.router;
    ports_.change_to(changed);
    switches_.set_router(*router_);
    connections_.change_network(changed);
    transfers_.set_health(changed.health);
    if (fast_forward_) fast_forward_->change_network(changed, window_length_ * window_);
  }

  EngineTotals finish() override {
    if (fast_forward_) fast_forward_->finish(window_length_ * window_);
    ports_.count_bytes();
    report_.add(counters());
    connections_.for_each([this](const QueuePair& pair) { report_.packets += pair.send_queue.posted(); });
    std::vector<float> times = transfers_.completion_times();
    const std::size_t flows = times.size();
    add_completion_times(std::move(times), report_);
    EngineTotals totals{.events = report_.events, .flows = flows, .tolerance = setup_.skipping_tolerance()};
    totals.trees = find_congestion_trees(shards_, connections_, router_, setup_.jobs, report_);
    totals.packets = report_;
    if (report_.skipped_packets > 0) totals.approximations.emplace_back("Steady packets were skipped.");
    return totals;
  }

 private:
  [[nodiscard]] Window window_of(Time time) const {
    return time == Time::never() ? Calendar::no_window : time.value / window_length_.value;
  }

  // The first window that starts at or after its time.
  [[nodiscard]] Window next_fast_forward() const {
    if (!fast_forward_ || fast_forward_->next_time() == Time::never()) return Calendar::no_window;
    return std::max(divide_up(fast_forward_->next_time().value, window_length_.value), window_ + 1);
  }

  // Skips end a window before `until`, so that no change meets a frozen port.
  void run_fast_forward(Time until) {
    const Time last = until == Time::never() ? until : window_length_ * (window_of(until) - 1);
    const PartitionSet moved = fast_forward_->run(window_length_ * window_, last);
    calendar_.collect(moved);
    woken_.add(moved);
  }

  [[nodiscard]] PacketCounters counters() const {
    PacketCounters total;
    for (const Shard& shard : shards_) total.add(shard.counters);
    return total;
  }

  // With `no_change_ahead`, nothing will restore a route that is missing.
  void run_window(Executor& executor, bool no_change_ahead) {
    const Calendar::Bucket bucket = calendar_.take(window_);
    const Time end = window_length_ * (window_ + 1);
    PartitionSet busy = bucket.partitions;
    busy.add(woken_);
    partitions_.all().for_each([&](PartitionId id) {
      if (executor.next_time(id) < end) busy.add(id);
    });
    busy.for_each_in_parallel(bucket.block_count * events_per_block, [&](PartitionId id) {
      run_shard(executor, shards_[id], bucket.blocks.at(id.value));
    });

    calendar_.collect(busy);
    nics_.exchange(busy);
    if (fast_forward_) fast_forward_->exchange(busy);
    woken_ = transfers_.exchange(busy, end);
    woken_.add(executor.exchange(busy, end));
    busy.for_each([&](PartitionId id) {
      note_queue_depths(shards_[id].deepest, end - window_length_, end - window_length_, report_);
      if (const QueuePair* const pair = connections_.retries_exhausted(id);
          pair != nullptr && no_change_ahead)
        give_up_on(*pair);
    });
    ++windows_run_;
    if (setup_.hooks.on_progress && windows_run_ % 16 == 0)
      setup_.hooks.on_progress((static_cast<double>(counters().packet_hops) +
                                (fast_forward_ ? fast_forward_->skipped_hops() : 0)) /
                               setup_.expected_packet_hops);
  }

  bool put_aside(const Shard& shard, const Event& event) {
    return fast_forward_ && fast_forward_->put_aside(shard, event);
  }

  void run_shard(Executor& executor, Shard& shard, Calendar::Block* blocks) {
    for (const std::uint32_t group : shard.open(window_, blocks)) {
      shard.enter(group);
      if (group == 0) run_hosts(executor, shard);
      while (shard.next_time() != Time::never()) {
        if (const Event& event = shard.pop(); !put_aside(shard, event)) switches_.handle(shard, event);
      }
    }
    calendar_.recycle(shard.id, blocks);
  }

  void run_hosts(Executor& executor, Shard& shard) {
    transfers_.resume(shard);
    for (bool programs_due = true;;) {
      while (true) {
        const bool followed_up = transfers_.follow_up(shard, executor);
        if (!followed_up && !programs_due) break;
        programs_due = programs_due && followed_up;
        executor.run(shard.id, shard.now, *this);
      }
      if (const Time timer = executor.next_time(shard.id);
          timer < shard.window_end() && timer <= shard.next_time()) {
        shard.now = timer;
        programs_due = true;
      } else if (shard.next_time() == Time::never()) {
        return;
      } else if (const Event& event = shard.pop(); event.kind == EventKind::nvlink_done) {
        transfers_.finish_nvlink(shard, event.packet.tag);
      } else if (!put_aside(shard, event)) {
        nics_.handle(shard, event);
      }
    }
  }

  void refuse_deadlock() const {
    if (const std::string cycle = describe_stopped_cycle(fabric_, ports_, shards_); !cycle.empty())
      throw StuckError(cycle);
    connections_.for_each([this](const QueuePair& pair) {
      if (!pair.send_queue.idle()) throw StuckError(describe_silence(pair));
    });
  }

  [[nodiscard]] std::string describe_silence(const QueuePair& pair) const {
    const PlacedJob& job = *std::ranges::find(setup_.jobs, pair.job, &PlacedJob::id);
    if (!connections_.edges().explain(pair.edge).empty())
      return describe_cut(job, {&pair.edge, 1}, connections_.edges());
    return fmt::format(
        "job {}: rank {} waits in vain for an acknowledgment from rank {}. Either there is no route back, or "
        "congestion drops or holds all its packets; check 'closim routes', or raise network.packet.timeout",
        quote(job.name), job.rank_of(pair.edge.source), job.rank_of(pair.edge.destination));
  }

  [[noreturn]] void give_up_on(const QueuePair& pair) const {
    const std::string cycle = describe_stopped_cycle(fabric_, ports_, shards_);
    throw StuckError(cycle.empty() ? describe_silence(pair) : cycle);
  }

  const EngineSetup& setup_;
  const Fabric& fabric_;
  std::shared_ptr<const Router> router_;
  PacketReport report_;
  Partitions partitions_;
  Ports ports_;
  Time window_length_;
  Calendar calendar_;
  IdVector<PartitionId, Shard> shards_;
  Time round_trip_;
  Switches switches_;
  Connections connections_;
  Nics nics_;
  std::unique_ptr<FastForward> fast_forward_;  // only with a tolerance
  Transfers transfers_;
  Window window_ = 0;
  std::uint64_t windows_run_ = 0;
  PartitionSet woken_;
};

}  // namespace

std::optional<Bytes> missing_headroom(const Network& network) {
  const PacketSpec& spec = network.spec.packet;
  if (spec.flow_control != FlowControl::pfc || !spec.headroom) return std::nullopt;
  const Fabric& fabric = network.router->fabric();
  Bytes most;
  for (const LinkId link : fabric.links()) {
    if (fabric.is_switch(fabric.to(link))) most = std::max(most, bytes_in_flight(network, link));
  }
  return most > *spec.headroom ? std::optional(most) : std::nullopt;
}

std::unique_ptr<Engine> make_packet_engine(const EngineSetup& setup) {
  return std::make_unique<PacketEngine>(setup);
}

}  // namespace closim::packet
