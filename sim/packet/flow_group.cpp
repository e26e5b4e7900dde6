#include "sim/packet/flow_group.hpp"

namespace closim::packet {
namespace {

// These figures were chosen by trial. docs/reference/validation.md gives the errors that they lead to.
constexpr double packets_per_sample = 32;  // of the mean flow
// A skip is at most this many times the group's age, so that slow changes are seen.
constexpr double longest_skip_in_ages = 8;
constexpr std::int64_t samples_per_warm_up = 3;
// The share of the tolerance that one skip may spend.
constexpr double error_per_skip = 1.0 / 3;
constexpr double weight_of_new_sample = 0.25;
// Flows that come and go are never quite steady. Their samples are taken to differ by at least the first of
// these, and take at least the second times the tolerance of the time: 1.2% under a tolerance of 3%.
constexpr double least_change = 0.1;
constexpr double least_sampling = 0.4;
// The links with the most work left decide when a collective ends. One with 10% less counts a fifth as much.
constexpr double work_exponent = 16;
constexpr double least_efficiency = 0.01;

constexpr double infinity = std::numeric_limits<double>::infinity();

double change_between(double before, double after) {
  return before == after ? 0 : std::abs(after - before) / std::max(before, after);
}

double highest_rate(const PairFlow& flow, const Transport& transport) {
  const QueuePair& pair = *flow.pair;
  if (pair.unroutable) return 0;
  const QueuePairLimits limits = transport.queue_pair_limits(pair.round_trip);
  const double payload = transport.payload.real();
  return 1 / std::max({transport.full_packet().real() / limits.window / pair.live_routes,
                       limits.core_seconds(payload), flow.posting.seconds_per_byte * payload});
}

}  // namespace

FlowGroup::FlowGroup(const Rules& rules, Time now)
    : rules_(rules), formed_(now), shortest_sample_(std::max(rules.round_trip * 2, rules.cycle)) {}

void FlowGroup::add(PairFlow& flow, const PairLinks& links) {
  PairFlow::Member& member = flow.member;
  if (!has(flow)) {
    member = {.index = flows_.size(), .accepted = flow.pair->receive_queue.accepted()};
    flows_.push_back(&flow);
  }
  member.rate_limit = highest_rate(flow, rules_.transport);
  member.line_rate = 0;
  member.uses.clear();
  for (const LinkPools::Part& part : flow.trunks.data) {
    const std::uint32_t number =
        trunk_numbers_.try_emplace(part.pool.value, size32(capacities_)).first->second;
    if (number == capacities_.size()) {
      capacities_.push_back(links.capacity(part.pool) / rules_.transport.full_packet().real());
      usable_.push_back(capacities_.back());
      loads_.push_back(0);
    }
    const bool own_port = std::ranges::any_of(
        flow.pair->routes, [&](const PortRoute& route) { return up_link(route.source) == part.pool; });
    if (own_port) member.line_rate += capacities_[number];
    member.uses.push_back({number, part.fraction * (own_port ? flow.posting.nic_load : 1)});
  }
  if (!member.open) {
    member.open = true;
    member.rate = 0;
    member.in_flight = 0;
    open_.push_back(&flow);
  }
  flow.pair->app_limited = true;
  shortest_sample_ = std::max(shortest_sample_, flow.pair->round_trip * 2);
  sample_length_ = std::max(sample_length_, shortest_sample_);
}

void FlowGroup::restart(Time now) {
  formed_ = now;
  sample_length_ = shortest_sample_;
  job_rates_.clear();
}

Time FlowGroup::begin_sample(Time now) {
  for (PairFlow* const flow : flows_) {
    flow->member.accepted = flow->pair->receive_queue.accepted();
    flow->member.backlog = flow->backlog();
    flow->pair->app_limited = flow->pair->send_queue.unsent() == 0;
  }
  sample_start_ = now;
  return now + sample_length_ * (cold_ ? samples_per_warm_up : 1);
}

bool FlowGroup::measure_flows(Time now) {
  const double seconds = (now - sample_start_).seconds();
  bool answered = true;
  open_.clear();
  rates_stale_ = true;
  for (PairFlow* const flow : flows_) {
    PairFlow::Member& member = flow->member;
    const QueuePair& pair = *flow->pair;
    const double packets = pair.receive_queue.accepted() - member.accepted;
    flow->position = flow->delivered();
    member.rate = packets / seconds;
    member.in_flight = pair.send_queue.next() - pair.receive_queue.accepted();
    member.open = flow->open();
    const bool backlogged =
        member.open && flow->flowing_from <= sample_start_ && (!pair.app_limited || packets < member.backlog);
    member.network_limited = backlogged && member.rate < member.rate_limit * (1 - rules_.tolerance);
    if (backlogged)
      flow->share += (flow->share > 0 && !flow->one_off() ? weight_of_new_sample : 1) *
                     (std::max(packets, 1.0) / seconds - flow->share);
    if (!member.open) continue;
    open_.push_back(flow);
    if (pair.timer_set && packets == 0 && member.in_flight > 0 &&
        pair.waiting_since < pair.own_time(sample_start_))
      answered = false;
  }
  return answered;
}

// A pipeline's hop may have been slow only because its slices came late, so its rate says nothing of its
// share.
void FlowGroup::weigh_flows() {
  if (!rules_.shares_persist) return;
  Ratio mean;
  const auto has_share = [](const PairFlow* flow) { return flow->share > 0 && !flow->pipelined(); };
  for (const PairFlow* const flow : flows_) {
    if (has_share(flow)) mean.add(flow->share, 1);
  }
  for (PairFlow* const flow : flows_)
    flow->member.weight = has_share(flow) ? flow->share * mean.below / mean.above : 1;
}

double FlowGroup::measure_jobs() {
  std::map<JobId, double> rates;
  for (const PairFlow* const flow : open_) {
    if (flow->one_off()) rates[flow->pair->job] += flow->member.rate;
  }
  double change = 0;
  for (const auto& [job, rate] : rates) {
    change = std::max(change, change_between(job_rates_[job], rate));
    job_rates_[job] = rate;
  }
  return change;
}

// A network-limited one-off flow has its bottleneck at the fullest of its links. That link can carry no more
// than it did, whether it was full or pauses stopped it.
double FlowGroup::calibrate_links() {
  const std::vector<double> before = std::exchange(loads_, std::vector<double>(capacities_.size()));
  for (const PairFlow* const flow : flows_) {
    for (const LinkUse& use : flow->member.uses) loads_[use.link] += use.weight * flow->member.rate;
  }
  const auto fullness = [this](const LinkUse& use) {
    return capacities_[use.link] > 0 ? loads_[use.link] / capacities_[use.link] : infinity;
  };
  usable_ = capacities_;
  backpressure_ = false;
  stale_at_ = Time::never();
  Ratio change;
  for (const PairFlow* const flow : open_) {
    if (!flow->member.network_limited || !flow->one_off() || flow->member.uses.empty()) continue;
    const std::uint32_t link = std::ranges::max(flow->member.uses, {}, fullness).link;
    usable_[link] = std::min(loads_[link], capacities_[link]);
    backpressure_ = backpressure_ || usable_[link] < capacities_[link] * (1 - rules_.tolerance);
    change.add(std::abs(loads_[link] - before[link]), loads_[link]);
  }
  return change.below > 0 ? change.above / change.below : 0;
}

// Whether a plain message's link was full, so that what it missed went to others. Such shares even out.
bool FlowGroup::lost_to_other_flows(const PairFlow& flow) const {
  return !rules_.shares_persist && !flow.pipelined() &&
         std::ranges::any_of(flow.member.uses, [this](const LinkUse& use) {
           return loads_[use.link] >= capacities_[use.link] * (1 - rules_.tolerance);
         });
}

// What one link carries in a short sample of flows that come and go is mostly chance. So each kind of them
// gets one figure.
double FlowGroup::calibrate_kinds() {
  if (std::ranges::all_of(open_, &PairFlow::one_off)) return 0;
  claims_.clear();
  for (const PairFlow* const flow : flows_) {
    const PairFlow::Member& member = flow->member;
    const double demand = member.network_limited ? member.rate_limit : member.rate;
    claims_.push_back({.uses = member.uses, .share = 1, .demand = demand});
  }
  solver_.solve(claims_, capacities_);
  std::vector<double> work(capacities_.size());  // in seconds
  for (const PairFlow* const flow : open_) {
    for (const LinkUse& use : flow->member.uses)
      work[use.link] += use.weight * (flow->end - flow->position) / std::max(capacities_[use.link], 1.0);
  }
  std::map<FlowKind, Ratio> got_over_fair;
  for (const PairFlow* const flow : open_) {
    if (flow->one_off() || flow->flowing_from > sample_start_) continue;
    double most = 0;
    for (const LinkUse& use : flow->member.uses) most = std::max(most, work[use.link]);
    const double weight = std::pow(most, work_exponent);
    const double fair = claims_[flow->member.index].rate;
    const double got = lost_to_other_flows(*flow) ? fair : flow->member.rate;
    got_over_fair[flow->kind()].add(weight * got, weight * fair);
  }
  double change = least_change;
  for (const auto& [kind, ratio] : got_over_fair) {
    // A sample may also get what was queued before it. That makes up for the next shortfall.
    double& surplus = surpluses_[kind];
    const double got = (ratio.below > 0 ? ratio.above / ratio.below : 1) + surplus;
    const double seen = std::clamp(got, least_efficiency, 1.0);
    surplus = std::clamp(got - 1, 0.0, least_change);
    double& efficiency = efficiencies_[kind];
    // Short flows differ from sample to sample, while a pipeline changes slowly.
    const double weight = efficiency > 0 && !kind.second ? weight_of_new_sample : 1;
    const double before = efficiency;
    efficiency += weight * (seen - efficiency);
    change = std::max(change, change_between(before, efficiency));
  }
  return change;
}

// A skip is off by about its length times the change from one sample to the next.
Time FlowGroup::end_sample(Time now) {
  if (cold_) {
    cold_ = false;
    return {};
  }
  const bool answered = measure_flows(now);
  if (open_.empty()) return {};
  double change = std::max({measure_jobs(), calibrate_links(), calibrate_kinds()});
  weigh_flows();
  double packets = 0;
  double rate = 0;
  double in_flight = 0;
  bool recurring = false;
  for (const PairFlow* const flow : open_) {
    rate += flow->member.rate;
    in_flight += flow->member.in_flight;
    packets += flow->end - flow->first;
    recurring = recurring || flow->recurring;
  }
  // Rates hold still while queues fill, and change once the pauses begin.
  if (rules_.shares_persist && efficiencies_.empty()) {
    change = std::max(change, change_between(in_flight_, in_flight));
    in_flight_ = in_flight;
  }
  // A sample lasts at least as long as a packet takes to get through the queues.
  const Time needed =
      answered && rate > 0
          ? std::max(shortest_sample_,
                     Time::from_seconds(std::max(packets_per_sample * size32(open_), in_flight) / rate))
          : Time::horizon();
  const bool long_enough = (now - sample_start_) * 2 >= needed;
  sample_length_ = std::min(needed, (now - sample_start_) * 2);
  if (!long_enough) return {};
  // The errors of calls that repeat even out over all of them.
  const double age = (now - formed_).seconds();
  const double duration = std::max(packets / rate, recurring ? longest_skip_in_ages * age : 0);
  const Time skip = Time::from_seconds(std::min(
      {longest_skip_in_ages * age, error_per_skip * rules_.tolerance * duration / change,
       efficiencies_.empty() ? infinity : sample_length_.seconds() / (least_sampling * rules_.tolerance)}));
  return skip >= sample_length_ ? skip : Time{};
}

Time FlowGroup::resolution() const {
  double least = infinity;
  for (const auto& [job, lifetime] : lifetimes_) least = std::min(least, lifetime.above / lifetime.below);
  return std::max(rules_.round_trip,
                  lifetimes_.empty() ? Time{} : Time::from_seconds(rules_.tolerance * least));
}

// A step lasts until a pipeline needs its next slices, or a flow ends. Ends that are close together are one
// step. The skip stops short of a one-off flow's last packets if those in flight are a real part of it.
Time FlowGroup::next_step(Time now) const {
  const double resolution = this->resolution().seconds();
  double needed = infinity;  // these are in seconds
  double end = rates_stale_ ? 0 : infinity;
  double youngest = infinity;
  for (const PairFlow* const flow : open_) {
    const PairFlow::Member& member = flow->member;
    const double left = flow->end - flow->position;
    const double age = (now - flow->started).seconds();
    const bool moved = flow->position > flow->first;
    if (moved)
      needed = std::min(needed,
                        flow->slack * std::max(age / (flow->position - flow->first), 1 / member.line_rate));
    if (member.rate > 0 || !moved) end = std::min(end, member.rate > 0 ? left / member.rate : resolution);
    youngest = std::min(youngest, flow->recurring ? 2 * resolution / rules_.tolerance : age);
    if (flow->one_off() && member.in_flight > rules_.tolerance * (flow->end - flow->first))
      needed = std::min(needed, (left - member.in_flight - 1) / std::max(member.rate, 1.0));
  }
  if (open_.empty()) return lifetimes_.empty() ? now : Time::never();
  // With less slack than this, a pipeline may be held by its latency, which a fluid lacks.
  if (needed < rules_.round_trip.seconds() / 3) return now;
  return std::min(
      stale_at_,
      now + Time{1} + Time::from_seconds(std::min(needed, std::max(end, youngest * rules_.tolerance / 2))));
}

double FlowGroup::efficiency_of(const PairFlow& flow) const {
  const auto found = flow.one_off() ? efficiencies_.end() : efficiencies_.find(flow.kind());
  return found != efficiencies_.end() ? found->second : 1;
}

std::span<PairFlow* const> FlowGroup::step(Time from, Time to) {
  CLOSIM_ASSERT(from < to);
  const double seconds = (to - from).seconds();
  claims_.clear();
  moved_.clear();
  for (const PairFlow* const flow : open_) {
    const PairFlow::Member& member = flow->member;
    const double demand =
        flow->flowing_from < to ? std::min(flow->backlog() / seconds, member.rate_limit) : 0;
    claims_.push_back({.uses = member.uses, .share = member.weight, .demand = demand / efficiency_of(*flow)});
  }
  solver_.solve(claims_, usable_);
  for (std::size_t i = 0; i < open_.size(); ++i) {
    PairFlow& flow = *open_[i];
    flow.member.rate = claims_[i].rate * efficiency_of(flow);
    if (flow.member.rate > 0) moved_.push_back(&flow);
    flow.position = flow.delivered() + flow.member.rate * seconds;
    if (std::abs(flow.position - flow.posted()) < 0.5) flow.position = flow.posted();
    flow.member.open = flow.open();
    if (flow.member.open) continue;
    // It may have been what held the others back.
    if (backpressure_)
      stale_at_ = std::min(stale_at_, to + Time::rounded(rules_.tolerance / 2 * (to - flow.started).real()));
    const double packets = flow.end - flow.first;
    if (flow.recurring) lifetimes_[flow.pair->job].add(packets * (to - flow.started).seconds(), packets);
  }
  const std::size_t ended = std::erase_if(open_, [](const PairFlow* flow) { return !flow->member.open; });
  rates_stale_ = ended > 0;
  return moved_;
}

}  // namespace closim::packet
