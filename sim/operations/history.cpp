#include "sim/operations/history.hpp"

namespace closim::inline operations {
namespace {

// Where hosts have moved, they share the blame for a slowdown as one lost port of eight would.
constexpr double blame_of_moving = 0.125;

class HistorySimulation {
 public:
  HistorySimulation(const Operations& operations, const OperationsSpec& spec, std::uint32_t seed)
      : operations_(operations),
        spec_(spec),
        use_(operations.use),
        seed_(seed),
        stream_(operations.parts, spec.failures, operations.replay,
                stream_seed(operations.cluster.spec().seed, Stream::failures, seed)),
        state_(operations.cluster, operations.parts, use_),
        spares_(operations.cluster.fabric(), use_, operations.jobs, operations.pool, state_),
        has_failed_(use_.on_host.size()) {
    history_.jobs.resize(use_.gpus.size());
    history_.periods.emplace_back();
  }

  // Takes all the events of the next instant. Returns false at the end of the duration.
  bool advance() {
    const Duration next = std::min({stream_.next().at, next_repair(), spec_.duration});
    history_.host_seconds_down += hosts_down_ * (next - now_).seconds();
    now_ = next;
    if (now_ == spec_.duration) return false;
    while (next_repair() == now_) repair_next();
    while (stream_.next().at == now_) strike(stream_.take());
    std::erase_if(waiting_, [&](JobId job) { return resume(job); });
    note_period();
    return true;
  }

  [[nodiscard]] History& history() { return history_; }

  [[nodiscard]] DegradedState state() const {
    DegradedState state{{state_.cables_down().begin(), state_.cables_down().end()}, {}};
    for (const JobId job : use_.gpus.ids())
      state.gpus.add(waiting_.contains(job) ? std::vector<GpuId>() : spares_.gpus_of(job));
    return state;
  }

  // The jobs that this failure would stop now.
  std::set<JobId> try_failure(const Failure& failure) {
    const std::vector<HostId> hosts = state_.fail(failure.part);
    const Effect effect = effect_of(failure, hosts);
    state_.repair(failure.part);
    return effect.stopped;
  }

  [[nodiscard]] FailureStream& stream() { return stream_; }

 private:
  struct Outage {
    Duration until;
    Part part;
    bool on_fabric;   // it is not one that an outside spare or a retry has hidden
    bool holds_part;  // the part cannot fail anew meanwhile
    double loss;

    bool operator>(const Outage& other) const {
      return std::tie(until, part) > std::tie(other.until, other.part);
    }
  };
  struct Effect {
    bool cuts_off = false;
    std::set<JobId> stopped;
    std::map<JobId, Duration> stalled;
  };

  [[nodiscard]] Duration next_repair() const {
    return outages_.empty() ? Duration::never() : outages_.top().until;
  }

  // The jobs whose flows may be pinned to the part's cables.
  [[nodiscard]] std::set<JobId> rerouted_jobs(Part part, std::span<const HostId> hosts) const {
    std::set<JobId> jobs;
    if (spreads_packets(operations_.cluster.spec().network.routing.name)) return jobs;
    const Fabric& fabric = operations_.cluster.fabric();
    std::optional<int> lowest_tier;
    for (const CableId cable : operations_.parts.cables_of(part)) {
      if (!use_.loaded[cable.value]) continue;
      if (fabric.is_host_link(up_link(cable))) {
        for (const HostId host : hosts) {
          for (const JobHostId id : spares_.users_of(host)) jobs.insert(use_.job_hosts[id].job);
        }
        return jobs;
      }
      const int tier = fabric.nodes()[fabric.cables()[cable].end[1]].tier;
      lowest_tier = std::min(lowest_tier.value_or(tier), tier);
    }
    for (JobId job{0}; lowest_tier && job.value < use_.gpus.size(); ++job) {
      if (use_.top_tier[job] >= *lowest_tier) jobs.insert(job);
    }
    return jobs;
  }

  // A job with no way to send retries until the part is back, and one with another way until the routes have
  // changed.
  [[nodiscard]] Effect effect_of(const Failure& failure, std::span<const HostId> hosts) const {
    Effect effect;
    const Duration reroute =
        Duration::from_seconds(operations_.cluster.spec().network.reroute_delay.seconds());
    for (const JobId job : rerouted_jobs(failure.part, hosts))
      effect.stalled[job] = std::min(failure.lasts, reroute);
    for (const JobHostId id : spares_.newly_unusable(hosts)) {
      effect.cuts_off = true;
      effect.stalled[use_.job_hosts[id].job] = failure.lasts;
    }
    for (const auto& [job, time] : effect.stalled) {
      if (failure.part.kind == PartKind::host || time > spec_.failures.retry_limit)
        effect.stopped.insert(job);
    }
    return effect;
  }

  void strike(const Failure& failure) {
    const Part part = failure.part;
    const bool was_down = down_.contains(part);
    if (was_down && !failure.recorded) return;
    log_operations("seed {}, {:.0f} s: {} {} fails", seed_, now_.seconds(), name_of(part.kind), part.index);
    ++history_.failures[part.kind];
    const std::vector<HostId> hosts = state_.fail(part);
    const Effect effect = effect_of(failure, hosts);
    for (const auto& [job, time] : effect.stalled) {
      if (was_down) break;
      if (effect.stopped.contains(job)) {
        interrupt(job, part.kind);
      } else {
        stall(job, time, part.kind);
      }
    }
    // Jobs never run in a state that cuts them off: they sit it out, or an outside spare takes the part's
    // place.
    const bool on_fabric = !effect.cuts_off || (spec_.spare_hosts && !effect.stopped.empty());
    if (on_fabric) {
      spares_.update(hosts);
    } else {
      state_.repair(part);
    }
    const Outage outage{.until = now_ + failure.lasts,
                        .part = part,
                        .on_fabric = on_fabric,
                        .holds_part = on_fabric || failure.recorded,
                        .loss = on_fabric && !effect.cuts_off ? state_.loss_from(part) : 0};
    outages_.push(outage);
    if (outage.holds_part) down_.insert(part);
    losses_[part.kind] += outage.loss;
    if (part.kind != PartKind::host) return;
    history_.failed_hosts += has_failed_[part.index] ? 0 : 1;
    has_failed_[part.index] = true;
    if (!was_down) ++hosts_down_;
    history_.most_hosts_down = std::max(history_.most_hosts_down, hosts_down_);
  }

  void repair_next() {
    const Outage outage = outages_.top();
    const Part part = outage.part;
    outages_.pop();
    log_operations("seed {}, {:.0f} s: {} {} is repaired", seed_, now_.seconds(), name_of(part.kind),
                   part.index);
    if (outage.on_fabric) spares_.update(state_.repair(part));
    losses_[part.kind] -= outage.loss;
    if (outage.holds_part) down_.erase(down_.find(part));
    if (part.kind != PartKind::host || (outage.holds_part && down_.contains(part))) return;
    CLOSIM_ASSERT(hosts_down_ > 0);
    --hosts_down_;
  }

  // Failures at one instant, or while the job waits, are one interruption.
  void interrupt(JobId job, PartKind cause) {
    if (waiting_.contains(job)) return;
    log_operations("seed {}, {:.0f} s: job {} stops", seed_, now_.seconds(), job.value);
    waiting_.insert(job);
    history_.jobs[job].interruptions.push_back({.at = now_, .ready = Duration::never(), .cause = cause});
  }

  bool resume(JobId job) {
    if (!spares_.replace_hosts(job)) return false;
    log_operations("seed {}, {:.0f} s: job {} restarts", seed_, now_.seconds(), job.value);
    history_.jobs[job].interruptions.back().ready = now_;
    return true;
  }

  void stall(JobId job, Duration time, PartKind cause) {
    std::vector<JobStall>& stalls = history_.jobs[job].stalls;
    const Duration from = stalls.empty() ? now_ : std::max(now_, stalls.back().until);
    if (from < now_ + time) stalls.push_back({from, now_ + time, cause});
  }

  void note_period() {
    Period period{.from = now_,
                  .identity = state_.identity() ^ spares_.identity(),
                  .all_wait = waiting_.size() == use_.gpus.size(),
                  .port_loss = static_cast<float>(state_.worst_port_loss()),
                  .uplink_loss = static_cast<float>(state_.worst_uplink_loss()),
                  .hosts_moved = spares_.hosts_moved(),
                  .cables_down = size32(state_.cables_down())};
    for (const JobId job : waiting_) period.identity ^= hash(2, job.value);
    const Period& last = history_.periods.back();
    if (period.all_wait ? last.all_wait : period.identity == last.identity) return;
    // Sums and differences leave rounding errors where there is no loss.
    PerPartKind blame = losses_;
    for (double& share : blame) share = share < 1e-9 ? 0 : share;
    if (period.hosts_moved > 0 || sum_of(blame) == 0) blame[PartKind::host] = blame_of_moving;
    for (const PartKind kind : part_kinds)
      period.blame[kind] = static_cast<float>(blame[kind] / sum_of(blame));
    history_.periods.push_back(period);
  }

  const Operations& operations_;
  const OperationsSpec& spec_;
  const FabricUse& use_;
  std::uint32_t seed_;
  FailureStream stream_;
  FabricState state_;
  Spares spares_;
  Duration now_;
  std::priority_queue<Outage, std::vector<Outage>, std::greater<>> outages_;
  std::multiset<Part> down_;  // once for each outage that holds it
  std::set<JobId> waiting_;
  PerPartKind losses_ = {};  // summed over the parts that are down
  std::vector<bool> has_failed_;
  std::uint32_t hosts_down_ = 0;
  History history_;
};

}  // namespace

Operations::Operations(Cluster of_jobs, const RunSpec& run_spec, OperationsSpec operations_spec,
                       FabricUse fabric_use, Warnings& warnings)
    : cluster(std::move(of_jobs)),
      jobs(run_spec),
      spec(std::move(operations_spec)),
      use(std::move(fabric_use)),
      parts(cluster, spec.failures),
      replay(find_replayed_parts(cluster.fabric(), parts, spec.failures, warnings)),
      pool(find_spares(cluster.fabric(), use, jobs, spec)) {}

History simulate_history(const Operations& operations, const OperationsSpec& spec, std::uint32_t seed) {
  HistorySimulation simulation(operations, spec, seed);
  while (simulation.advance()) continue;
  return std::move(simulation.history());
}

void find_states(const Operations& operations, std::uint32_t seed,
                 const std::map<std::size_t, DegradedState*>& wanted) {
  HistorySimulation simulation(operations, operations.spec, seed);
  for (const auto& [period, state] : wanted) {
    while (simulation.history().periods.size() <= period) simulation.advance();
    *state = simulation.state();
  }
}

IdVector<JobId, double> interruptions_per_second(const Operations& operations) {
  IdVector<JobId, double> rates(operations.use.gpus.size());
  const FailureSpec& spec = operations.spec.failures;
  OperationsSpec file_alone = operations.spec;
  file_alone.failures.mtbf.fill(Duration::never());
  HistorySimulation healthy(operations, file_alone, 0);
  const auto add = [&](const Failure& failure, double rate) {
    for (const JobId job : healthy.try_failure(failure)) rates[job] += rate;
  };
  for (const PartKind kind : part_kinds) {
    if (spec.mtbf[kind] == Duration::never() ||
        (kind != PartKind::host && spec.usual_outage(kind) <= spec.retry_limit))
      continue;
    for (std::uint32_t index = 0; index < operations.parts.count(kind); ++index)
      add({.lasts = spec.usual_outage(kind), .part = {kind, index}}, 1 / spec.mtbf[kind].seconds());
  }
  const double once = 1 / file_alone.duration.seconds();
  double foreign_rate = 0;
  while (healthy.stream().next().at < file_alone.duration) {
    const Failure failure = healthy.stream().take();
    if (failure.part.kind == PartKind::host && operations.replay.foreign_hosts) {
      foreign_rate += once;
    } else {
      add(failure, once);
    }
  }
  // Each seed puts a file's foreign hosts elsewhere, so every host bears an equal share of their failures.
  const std::uint32_t hosts = operations.parts.count(PartKind::host);
  for (std::uint32_t index = 0; index < hosts && foreign_rate > 0; ++index)
    add({.lasts = spec.repair, .part = {PartKind::host, index}}, foreign_rate / hosts);
  return rates;
}

}  // namespace closim::inline operations
