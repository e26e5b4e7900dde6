#include "sim/packet/fast_forward.hpp"

#include <boost/pending/disjoint_sets.hpp>

namespace closim::packet {
namespace {

// A kind of flow is recurring once it has started at this many different times.
constexpr std::uint32_t recurring_starts = 16;
// A fluid has no latency. So what a GPU starts in a skip must keep its port busy for this many round trips.
constexpr std::int64_t least_round_trips = 8;

template <class Visit>
void for_each_trunk(const PairFlow& flow, const Visit& visit) {
  for (const LinkPools::Part& part : flow.trunks.data) visit(part.pool);
  for (const LinkId trunk : flow.trunks.answers) visit(trunk);
}

FlowGroup::Rules rules_for(const EngineSetup& setup, Time fabric_round_trip) {
  const Network& network = setup.network;
  const CongestionScheme& scheme = *network.spec.packet.congestion_control;
  const bool shares_persist =
      &scheme == &no_congestion_control && !network.router->sprays() && !network.transport.is_tcp();
  return {setup.skipping_tolerance(), fabric_round_trip, scheme.cycle, shares_persist, network.transport};
}

bool has_work(const PairFlow* flow) {
  const SendQueue& queue = flow->pair->send_queue;
  return !queue.idle() || queue.posted() < flow->end;
}

}  // namespace

FastForward::FastForward(const EngineSetup& setup, Freezer freezer, std::uint32_t partitions,
                         Time fabric_round_trip, PacketReport& report)
    : freezer_(freezer),
      rules_(rules_for(setup, fabric_round_trip)),
      links_(std::in_place, setup.network.router, setup.network.health),
      loads_(setup.loads),
      report_(report),
      endpoints_(setup.network.router->fabric().endpoints().size()),
      states_(partitions),
      group_of_(setup.network.router->fabric().links().size()) {}

void FastForward::exchange(PartitionSet ran) {
  ran.for_each([this](PartitionId id) {
    for (const Freezer::TimedEvent& aside : states_[id].put_aside)
      groups_[group_of_[aside.event.link]].freeze.value().put_aside.push_back(aside);
    states_[id].put_aside.clear();
    std::ranges::copy(states_[id].started, std::back_inserter(started_));
    states_[id].started.clear();
  });
}

Time FastForward::next_time() const {
  return !started_.empty() ? Time{} : std::min(form_at_, due_.empty() ? Time::never() : due_.begin()->first);
}

PartitionSet FastForward::run(Time now, Time until) {
  if (!started_.empty()) admit_starts(now);
  while (!due_.empty() && due_.begin()->first <= now) {
    const GroupId id = due_.begin()->second;
    if (groups_[id].freeze) {
      step(id, now);
    } else if (groups_[id].disturbed) {
      dissolve(id, now);
    } else {
      end_sample(id, now, until);
    }
  }
  if (form_at_ <= now) form_groups(now);
  return freezer_.take_woken();
}

void FastForward::admit_starts(Time now) {
  std::unordered_map<std::uint32_t, double> packets;  // by GPU
  for (const FlowStart& start : started_) packets[start.pair->edge.source.value] += start.packets;
  for (const FlowStart& start : started_) {
    const double line_rate = links_->capacity(start.pair->first_link()) * start.pair->live_routes;
    const double bytes = packets[start.pair->edge.source.value] * rules_.transport.full_packet().real();
    admit(start, bytes >= line_rate * (rules_.round_trip * least_round_trips).seconds(), now);
  }
  started_.clear();
}

// A flow joins the group whose ports it uses. With none, or several, the groups are made anew.
void FastForward::admit(const FlowStart& start, bool long_enough, Time now) {
  Starts& starts = starts_[{start.pair->job, std::isfinite(start.slack)}];
  if (starts.last != now) ++starts.count;
  starts.last = now;
  PairFlow& flow = flows_[start.pair];
  flow.pair = start.pair;
  flow.recurring = starts.count > recurring_starts;
  if (flow.trunks.data.empty()) flow.trunks = links_->trunks_of(*start.pair);
  GroupId owner;
  bool several = false;
  for_each_trunk(flow, [&](LinkId trunk) {
    several = several || (owner.valid() && group_of_[trunk].valid() && group_of_[trunk] != owner);
    if (!owner.valid()) owner = group_of_[trunk];
  });
  if (owner.valid() && !several && !groups_[owner].disturbed &&
      (!flow.listed || groups_[owner].flows->has(flow)))
    return join(owner, flow, start, flow.recurring && long_enough, now);
  for_each_trunk(flow, [&](LinkId trunk) { disturb(group_of_[trunk], now); });
  flow.add(start, now);
  if (!flow.listed) ungrouped_.push_back(&flow);
  flow.listed = true;
  plan_groups(now);
}

void FastForward::join(GroupId id, PairFlow& flow, const FlowStart& start, bool may_skip, Time now) {
  Group& group = groups_[id];
  FlowGroup& flows = *group.flows;
  if (group.freeze && (!may_skip || now - group.stepped_at > flows.resolution())) advance(group, now);
  flow.listed = true;
  flow.add(start, now);
  flows.add(flow, *links_);
  take_trunks(id, flow);
  if (!flow.recurring) flows.restart(now);
  if (group.freeze) {
    freezer_.freeze(flow, now);
    if (may_skip) flows.needs_warm_up();
    if (!may_skip) group.skip_end = std::max(now, group.freeze->settled_at);
    schedule(id, std::min({group.due, group.skip_end,
                           std::max(group.stepped_at + flows.resolution(), group.freeze->settled_at)}));
  } else if (group.due == Time::never() || !flow.recurring) {
    // The next sample starts once the flows are under way.
    flows.needs_warm_up();
    schedule(id, now + rules_.round_trip);
  }
}

void FastForward::take_trunks(GroupId id, const PairFlow& flow) {
  Group& group = groups_[id];
  for_each_trunk(flow, [&](LinkId trunk) {
    if (group_of_[trunk].valid()) return;
    for (const LinkId link : links_->links_of(trunk)) {
      group.links.push_back(link);
      group_of_[link] = id;
      if (group.freeze) freezer_.freeze(link);
    }
  });
}

void FastForward::schedule(GroupId id, Time due) {
  due_.erase({groups_[id].due, id});
  groups_[id].due = due;
  due_.emplace(due, id);
}

void FastForward::disturb(GroupId id, Time now) {
  if (!id.valid() || groups_[id].disturbed) return;
  Group& group = groups_[id];
  group.disturbed = true;
  if (group.freeze) advance(group, now);
  group.skip_end = group.freeze ? std::max(now, group.freeze->settled_at) : now;
  schedule(id, group.skip_end);
}

void FastForward::dissolve(GroupId id, Time now) {
  Group& group = groups_[id];
  CLOSIM_ASSERT(!group.freeze);
  std::ranges::copy(group.flows->flows(), std::back_inserter(ungrouped_));
  for (const LinkId link : group.links) group_of_[link] = {};
  due_.erase({group.due, id});
  group = {};
  groups_.release(id);
  plan_groups(now);
}

// Flows that start together should be grouped together. The wait also keeps the cost of grouping, which grows
// with the flows on each port, below that of the packets.
void FastForward::plan_groups(Time now) {
  constexpr std::size_t flows_per_round_trip = 16;
  const auto round_trips =
      static_cast<std::int64_t>(1 + ungrouped_.size() / (flows_per_round_trip * endpoints_));
  form_at_ = std::min(form_at_, now + rules_.round_trip * round_trips);
}

void FastForward::form_groups(Time now) {
  form_at_ = Time::never();
  // A recurring flow will be back, and its group should last.
  for (PairFlow* const flow : ungrouped_) flow->listed = flow->recurring || has_work(flow);
  std::erase_if(ungrouped_, [](const PairFlow* flow) { return !flow->listed; });
  // A group on the same ports must end first, and its end calls this again.
  bool waits = false;
  for (const PairFlow* const flow : ungrouped_) {
    for_each_trunk(*flow, [&](LinkId trunk) {
      disturb(group_of_[trunk], now);
      waits = waits || group_of_[trunk].valid();
    });
  }
  if (waits) return;
  std::unordered_map<std::uint32_t, std::size_t> first_user;
  boost::disjoint_sets_with_storage<> sets(ungrouped_.size());
  for (std::size_t i = 0; i < ungrouped_.size(); ++i) {
    for_each_trunk(*ungrouped_[i], [&](LinkId trunk) {
      sets.union_set(i, first_user.try_emplace(trunk.value, i).first->second);
    });
  }
  std::map<std::size_t, std::vector<PairFlow*>> members;
  for (std::size_t i = 0; i < ungrouped_.size(); ++i) members[sets.find_set(i)].push_back(ungrouped_[i]);
  ungrouped_.clear();
  for (auto& [root, flows] : members) {
    const GroupId id = groups_.acquire();
    groups_[id].flows = std::make_unique<FlowGroup>(rules_, now);
    for (PairFlow* const flow : flows) {
      groups_[id].flows->add(*flow, *links_);
      take_trunks(id, *flow);
    }
    schedule(id, groups_[id].flows->begin_sample(now));
  }
}

void FastForward::end_sample(GroupId id, Time now, Time until) {
  Group& group = groups_[id];
  FlowGroup& flows = *group.flows;
  if (std::ranges::none_of(flows.flows(), has_work)) {
    if (std::ranges::any_of(flows.flows(), &PairFlow::recurring)) return schedule(id, Time::never());
    return dissolve(id, now);
  }
  group.skip_end = std::min(now + flows.end_sample(now), until);
  if (group.skip_end <= now) return schedule(id, flows.begin_sample(now));
  Time settled_at = now;
  for (const LinkId link : group.links) settled_at = std::max(settled_at, freezer_.settling_time(link, now));
  const Time first_step = std::min(flows.next_step(now), group.skip_end);
  if (first_step <= settled_at) return schedule(id, flows.begin_sample(now));
  log_packet("{} ps: group {} of {} flows skips, until {} ps at most", now.value, id.value,
             flows.flows().size(), group.skip_end.value);
  group.freeze = {.at = now, .settled_at = settled_at};
  for (const LinkId link : group.links) freezer_.freeze(link);
  for (PairFlow* const flow : flows.flows()) freezer_.freeze(*flow, now);
  ++frozen_groups_;
  group.stepped_at = now;
  schedule(id, first_step);
}

void FastForward::advance(Group& group, Time now) {
  if (now == group.stepped_at) return;
  for (PairFlow* const flow : group.flows->step(group.stepped_at, now)) {
    const std::uint32_t packets = freezer_.move(*flow, now);
    report_.skipped_packets += packets;
    skipped_hops_ += 1.0 * packets * flow->trunks.hops;
    flow->uncounted += packets;
    if (!flow->open()) count(*flow);
  }
  group.stepped_at = now;
}

void FastForward::count(PairFlow& flow) {
  const double bytes = flow.uncounted * rules_.transport.full_packet().real();
  flow.uncounted = 0;
  if (loads_ != nullptr && bytes != 0) links_->count(flow.trunks, flow.posting.traffic_class, bytes, *loads_);
}

void FastForward::step(GroupId id, Time now) {
  Group& group = groups_[id];
  advance(group, now);
  const Time next = std::min(group.flows->next_step(now), group.skip_end);
  if (next > now) return schedule(id, next);
  log_packet("{} ps: group {} goes back to packets", now.value, id.value);
  thaw(group, now);
  schedule(id, group.disturbed ? now : group.flows->begin_sample(now));
}

void FastForward::thaw(Group& group, Time now) {
  freezer_.thaw(group.freeze.value(), group.links, group.flows->flows(), now, report_);
  for (PairFlow* const flow : group.flows->flows()) count(*flow);
  group.freeze.reset();
  --frozen_groups_;
}

void FastForward::finish(Time now) {
  for (const auto& [due, id] : due_) {
    if (groups_[id].freeze) thaw(groups_[id], now);
  }
}

// No skip goes on past the time of a change, so no group is frozen.
void FastForward::change_network(const Network& network, Time now) {
  while (!due_.empty()) dissolve(due_.begin()->second, now);
  links_.emplace(network.router, network.health);
  for (auto& [pair, flow] : flows_)
    flow.trunks = flow.listed ? links_->trunks_of(*pair) : PairLinks::Trunks{};
}

}  // namespace closim::packet
