#include "sim/flow/flow_meter.hpp"

#include <algorithm>
#include <utility>

#include "base/machine.hpp"
#include "sim/network/switch_trees.hpp"

namespace closim::flow {

FlowMeter::FlowMeter(const FlowNetwork& network, const IdVector<LinkId, PartitionId>& link_partitions,
                     std::uint32_t partitions, LinkLoads* loads, const EngineHooks& hooks)
    : network_(network),
      link_partitions_(link_partitions),
      loads_(loads),
      hooks_(hooks),
      states_(partitions) {
  if (loads == nullptr) return;
  for (PartitionState& state : states_) {
    state.delay_s.resize(loads->delay_s.size());
    state.crossed.resize(loads->classes.count());
    state.history = loads->history;
  }
  if (network.network.router->sprays()) pooled_.resize(loads->wire_bytes.size());
  counters_ = pooled_.empty() ? &loads->wire_bytes : &pooled_;
}

// A cap does not, nor does a link that stands for a group.
inline bool FlowMeter::carries_bytes(const Use& use) const {
  return network_.peaks ? network_.fabric().is_host_link(use.link) : use.link.value < link_partitions_.size();
}

void FlowMeter::blame(Flow& flow, PartitionId partition, const Request& request, Time now) {
  const auto place =
      static_cast<std::size_t>(network_.fabric().type(flow.held_by).tier - CableType::scale_up);
  const double lost_s = (1 - flow.pace / flow.line_rate) * (now - flow.updated).seconds();
  states_[partition].delay_s[place] += lost_s * flow.edges;
  if (PhaseRecording* const recording = request.recording()) {
    recording->delay_s.resize(loads_->delay_s.size());
    recording->delay_s[place] += lost_s * flow.edges;
  }
  if (flow.held_by != flow.blamed && lost_s <= flow.lost_s) return;
  flow.lost_s = static_cast<float>(lost_s) + (flow.held_by == flow.blamed ? flow.lost_s : 0);
  flow.blamed = flow.held_by;
}

void FlowMeter::trace(const Flow& flow, PartitionId id, const Request& request, Time now) {
  const Fabric& fabric = network_.fabric();
  PartitionState& state = states_[id];
  state.rates.assign(fabric.cable_tiers(), 0);
  for (const Use& use : flow.uses) {
    if (carries_bytes(use) && !fabric.is_nvlink(use.link))
      state.rates[static_cast<std::size_t>(fabric.type(use.link).tier)] +=
          use.weight * flow.pace / request.library.load_on(fabric, use.link);
  }
  for (const LeafCrossing& crossing : flow.crossings) {
    const double up_and_down = 2 * crossing.amount * flow.pace;
    state.rates[1] += up_and_down;
    if (!network_.peaks.value().trunks().in_one_pod(crossing.from, crossing.to))
      state.rates[2] += up_and_down;
  }
  for (std::size_t tier = 0; tier < state.rates.size() && state.history; ++tier) {
    state.history->carry(tier, flow.updated, now, state.rates[tier]);
    if (PhaseRecording* const recording = request.recording(); recording != nullptr && state.rates[tier] > 0)
      recording->carried[{tier, flow.updated - request.start, now - request.start}] += state.rates[tier];
  }
}

void FlowMeter::arrived(PartitionId partition, const Request& request, Time arrival) {
  std::optional<RunHistory>& history = states_[partition].history;
  if (!history) return;
  history->complete(request.label.purpose, arrival - request.start);
  if (PhaseRecording* const recording = request.recording()) ++recording->durations[arrival - request.start];
}

void FlowMeter::repeat(PartitionId partition, const Request& request, const PhaseRecording& recording) {
  PartitionState& state = states_[partition];
  for (std::size_t place = 0; place < recording.delay_s.size(); ++place)
    state.delay_s[place] += recording.delay_s[place];
  if (!state.history) return;
  for (const auto& [where, rate] : recording.carried) {
    const auto [tier, from, to] = where;
    state.history->carry(tier, request.start + from, request.start + to, rate);
  }
  for (const auto& [duration, flows] : recording.durations)
    state.history->complete(request.label.purpose, duration, flows);
}

inline FlowMeter::LinkBytes FlowMeter::bytes_on(const Use& use, std::uint32_t traffic_class,
                                                const LibraryCosts& library, double bytes) const {
  return {loads_->index(use.link, traffic_class),
          use.weight * bytes / library.load_on(network_.fabric(), use.link)};
}

void FlowMeter::count(const Flow& flow, PartitionId id, const Request& request, double bytes) {
  if (loads_ != nullptr && !loads_->intervals)
    count_as(loads_->classes.of(request.label), flow, id, request, bytes);
}

void FlowMeter::count_by_interval(const Flow& flow, PartitionId id, const Request& request, Time now) {
  const Intervals& intervals = loads_->intervals.value();
  for (Time from = flow.updated; from < now;) {
    const auto index = static_cast<std::uint32_t>(
        std::min<std::int64_t>((from - intervals.start).value / intervals.length.value, intervals.count - 1));
    const Time to = index + 1 == intervals.count ? now : std::min(now, intervals.begin_of(index + 1));
    count_as(index, flow, id, request, flow.pace * (to - std::exchange(from, to)).seconds());
  }
}

inline void FlowMeter::count_as(std::uint32_t traffic_class, const Flow& flow, PartitionId id,
                                const Request& request, double bytes) {
  count(flow.crossings, id, traffic_class, bytes);
  for (const Use& use : flow.uses) {
    if (!carries_bytes(use)) continue;
    const LinkBytes carried = bytes_on(use, traffic_class, request.library, bytes);
    if (link_partitions_[use.link] == id) {
      (*counters_)[carried.index] += carried.bytes;
    } else {
      states_[id].remote.push_back(carried);
    }
  }
}

void FlowMeter::count(const RoutedPhase& phase, PartitionId partition) {
  if (loads_ == nullptr || phase.routes.empty()) return;
  const std::uint32_t traffic_class = loads_->classes.of(phase.label);
  for (const RoutedPhase::Route& route : phase.routes) {
    const double bytes = route.demand.bytes * static_cast<double>(phase.starts);
    count(phase.crossings_of(route), partition, traffic_class, bytes);
    for (const Use& use : phase.uses_of(route)) {
      if (!carries_bytes(use)) continue;
      const LinkBytes carried = bytes_on(use, traffic_class, phase.library, bytes);
      (*counters_)[carried.index] += carried.bytes;
    }
  }
}

void FlowMeter::count(std::span<const LeafCrossing> crossings, PartitionId partition,
                      std::uint32_t traffic_class, double bytes) {
  for (const auto& [from, to, weight] : crossings)
    states_[partition].crossed[traffic_class][std::uint64_t{from.value} << 32U | to.value] += weight * bytes;
}

void FlowMeter::record(PartitionId partition, Shape shape, std::span<const Edge> edges, EdgeRecord common) {
  auto& records = states_[partition].records;
  const std::size_t first = records.size();
  for (const Edge& edge : edges) {
    common.edge = edge;
    records.emplace_back(common, std::vector<LinkId>());
  }
  if (!runs_in_switches(shape)) return;
  for (const Branch& branch : find_branches(network_.edges, shape, edges))
    std::ranges::copy(branch.links, std::back_inserter(records[first + branch.edge].second));
}

void FlowMeter::add_remote_counts(PartitionState& state) {
  for (const LinkBytes& remote : state.remote) (*counters_)[remote.index] += remote.bytes;
  state.remote.clear();
}

double FlowMeter::flush(PartitionSet partitions) {
  double seconds = 0;
  partitions.for_each([&](PartitionId id) {
    PartitionState& state = states_[id];
    add_remote_counts(state);
    if (state.records.empty()) return;
    const Stopwatch watch;
    for (auto& [record, links] : state.records) {
      record.links = links;
      links.empty() ? hooks_.report_shares(record, network_.edges) : hooks_.on_edge(record);
    }
    state.records.clear();
    seconds += watch.seconds();
  });
  return seconds;
}

void FlowMeter::close() {
  if (loads_ == nullptr) return;
  for (PartitionState& state : states_) {
    add_remote_counts(state);
    if (state.history && loads_->history)
      loads_->history->add(
          std::exchange(*state.history, RunHistory(network_.fabric().cable_tiers(), state.history->start())));
    for (std::size_t tier = 0; tier < state.delay_s.size(); ++tier)
      loads_->delay_s[tier] += std::exchange(state.delay_s[tier], 0);
  }
  if (network_.peaks) spread_crossings(network_.peaks->trunks());
  if (!pooled_.empty()) spread_pools();
}

void FlowMeter::spread_crossings(const ClosTrunks& trunks) {
  for (std::uint32_t traffic_class = 0; traffic_class < loads_->classes.count(); ++traffic_class) {
    std::vector<LeafCrossing> crossings;
    for (PartitionState& state : states_) {
      for (const auto& [leaves, bytes] : std::exchange(state.crossed[traffic_class], {}))
        crossings.push_back({NodeId{static_cast<std::uint32_t>(leaves >> 32U)},
                             NodeId{static_cast<std::uint32_t>(leaves)}, bytes});
    }
    trunks.spread(crossings, [&](LinkId link, double bytes) {
      loads_->wire_bytes[loads_->index(link, traffic_class)] += bytes;
    });
  }
}

void FlowMeter::spread_pools() {
  const std::optional<LinkPools>& pools = network_.pools;
  for (const LinkId link : network_.fabric().links()) {
    const LinkId pool = pools ? pools->pool_of(link) : link;
    const double share = pools ? pools->share(link) : 1;
    for (std::uint32_t traffic_class = 0; traffic_class < loads_->classes.count(); ++traffic_class)
      loads_->wire_bytes[loads_->index(link, traffic_class)] +=
          share * pooled_[loads_->index(pool, traffic_class)];
  }
  std::ranges::fill(pooled_, 0);
}

}  // namespace closim::flow
