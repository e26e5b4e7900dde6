#include "sim/network/faults.hpp"

#include "base/format.hpp"
#include "base/hash.hpp"
#include "sim/network/node_finder.hpp"

namespace closim::inline network {
namespace {

void add_cables_of(const Fabric& fabric, NodeId node, std::vector<CableId>& cables) {
  for (const LinkId link : fabric.links_from(node)) cables.push_back(cable_of(link));
}

std::vector<CableId> named_link(const FaultSpec& spec, const Fabric& fabric, NodeFinder& nodes) {
  if (spec.link) {
    if (*spec.link < fabric.links().size()) return {cable_of(LinkId{*spec.link})};
    throw InputError(spec.where, fmt::format("there is no link {}; ids run from 0 to {}", *spec.link,
                                             fabric.links().size() - 1));
  }
  const NodeId from = nodes.find(spec.names[0], false);
  const NodeId to = nodes.find(spec.names[1], false);
  std::vector<CableId> cables;
  for (const LinkId link : fabric.links_from(from)) {
    if (fabric.to(link) == to) cables.push_back(cable_of(link));
  }
  if (cables.size() < spec.cables.value_or(spec.cable.value_or(0) + 1)) {
    throw InputError(spec.where, fmt::format("{} and {} are joined by {}; --links lists every cable",
                                             quote(spec.names[0].text), quote(spec.names[1].text),
                                             format_count(cables.size(), "cable")));
  }
  if (spec.cable) return {cables[*spec.cable]};
  cables.resize(spec.cables.value_or(size32(cables)));
  return cables;
}

// A larger share keeps the picks of a smaller one.
template <class Item>
std::vector<Item> draw(const std::vector<Item>& items, double share, std::uint64_t seed) {
  std::vector<std::uint32_t> order = Random(seed).permutation(size32(items));
  order.resize(static_cast<std::size_t>(std::llround(share * size32(items))));
  std::vector<Item> drawn;
  drawn.reserve(order.size());
  for (const std::uint32_t index : order) drawn.push_back(items[index]);
  return drawn;
}

std::vector<CableId> cables_affected(const FaultSpec& spec, const Fabric& fabric, NodeFinder& nodes,
                                     std::uint64_t seed) {
  std::vector<CableId> cables;
  const auto in_tier = [&](int tier) {
    return tier > 0 && (!spec.tier || static_cast<int>(*spec.tier) == tier);
  };
  switch (spec.target) {
    case FaultSpec::Target::link: return named_link(spec, fabric, nodes);
    case FaultSpec::Target::network_switch:
      add_cables_of(fabric, nodes.find(spec.names[0], true), cables);
      break;
    case FaultSpec::Target::stuck_nic: {
      const NodeId nic = nodes.find(spec.names[0], false);
      if (fabric.nodes()[nic].kind != NodeKind::adapter)
        throw InputError(spec.where, fmt::format("{} is no NIC; name one as --links does, such as '{}'",
                                                 quote(spec.names[0].text), fabric.name(EndpointId{0})));
      add_cables_of(fabric, nic, cables);
      break;
    }
    case FaultSpec::Target::random_links:
      for (const CableId cable : fabric.switch_cables()) {
        if (in_tier(fabric.type(up_link(cable)).tier)) cables.push_back(cable);
      }
      return draw(cables, spec.share, seed);
    case FaultSpec::Target::random_switches: {
      std::vector<NodeId> switches;
      for (const NodeId id : fabric.nodes().ids()) {
        if (fabric.is_switch(id) && in_tier(fabric.nodes()[id].tier)) switches.push_back(id);
      }
      for (const NodeId id : draw(switches, spec.share, seed)) add_cables_of(fabric, id, cables);
    }
  }
  return cables;
}

}  // namespace

Faults::Faults(std::span<const FaultSpec> specs, const Fabric& fabric, std::uint64_t seed, Warnings& warnings)
    : fabric_(fabric), empty_(specs.empty()) {
  NodeFinder nodes(fabric);
  for (std::size_t index = 0; index < specs.size(); ++index) {
    const FaultSpec& spec = specs[index];
    const std::vector<CableId> cables =
        cables_affected(spec, fabric, nodes, stream_seed(seed, Stream::faults, index));
    std::vector<CableFault>& list = spec.target == FaultSpec::Target::stuck_nic ? stuck_ : faults_;
    for (const CableId cable : cables) list.push_back({cable, spec.speed, spec.from, spec.until});
    if (cables.empty() && spec.share > 0) {
      warnings.add(
          "empty-fault",
          fmt::format("Fault {} affects nothing: its share rounds to none of this fabric's parts.", index),
          spec.where);
    }
  }
  std::ranges::sort(faults_, {}, &CableFault::cable);
}

Faults Faults::with_down(std::span<const CableId> cables) const {
  Faults more = *this;
  for (const CableId cable : cables)
    more.faults_.push_back({.cable = cable, .speed = 0, .from = {}, .until = Time::never()});
  std::ranges::sort(more.faults_, {}, &CableFault::cable);
  more.empty_ = empty_ && cables.empty();
  return more;
}

Health Faults::lasting_health(Time start, Time end) const {
  Health health;
  for (const CableFault& fault : faults_) {
    if (fault.from <= start && fault.until >= end) health.limit(fault.cable, fault.speed);
  }
  return health;
}

Health Faults::mean_health(Time start, Time end) const {
  if (start >= end) return health_at(start);
  Health health;
  for (auto first = faults_.begin(); first != faults_.end();) {
    const auto last = std::ranges::upper_bound(first, faults_.end(), first->cable, {}, &CableFault::cable);
    if (const double share = mean_share({first, last}, start, end); share < 1)
      health.limit(first->cable, share);
    first = last;
  }
  return health;
}

double Faults::mean_share(std::span<const CableFault> of_one_cable, Time start, Time end) {
  std::set<Time> edges = {end};
  for (const CableFault& fault : of_one_cable)
    edges.insert({std::clamp(fault.from, start, end), std::clamp(fault.until, start, end)});
  double lost = 0;
  Time from = start;
  for (const Time until : edges) {
    double share = 1;
    for (const CableFault& fault : of_one_cable) {
      if (fault.from <= from && fault.until >= until) share = std::min(share, fault.speed);
    }
    lost += (1 - share) * ((until - from) / (end - start));
    from = until;
  }
  return std::max(1 - lost, 0.0);
}

std::vector<StuckPort> Faults::stuck_at(Time time) const {
  std::vector<StuckPort> ports;
  for (const CableFault& fault : stuck_) {
    if (fault.from <= time && time < fault.until)
      ports.push_back({endpoint_of(up_link(fault.cable)), fault.until});
  }
  return ports;
}

std::vector<Time> Faults::changes() const {
  std::set<Time> times;
  for (const CableFault& fault : stuck_) times.insert({fault.from, fault.until});
  for (const CableFault& fault : faults_) times.insert({fault.from, fault.until});
  times.erase(Time{});
  times.erase(Time::never());
  return {times.begin(), times.end()};
}

Time Faults::worst_moment() const {
  Time worst;
  double most = health_at(worst).lost_gbps(fabric_);
  for (const Time time : changes()) {
    if (const double lost = health_at(time).lost_gbps(fabric_); lost > most) {
      most = lost;
      worst = time;
    }
  }
  return worst;
}

}  // namespace closim::inline network
