#include "topology/routing/spray_peaks.hpp"

#include "base/assert.hpp"

namespace closim::inline routing {
namespace {

constexpr std::size_t most_parts_known = 1U << 16U;
// A group of so few trunks saves less than a second pass would cost.
constexpr std::size_t most_trunks_left_open = 4;
constexpr double equal_within = 1e-12;
// Stands for the speed of a cable that has failed while the routing still uses it.
constexpr double least_speed = 1e-200;

bool crosses_failed_cable(double peak) { return peak > std::sqrt(1 / least_speed); }

}  // namespace

SprayPeaks::SprayPeaks(const Router& router, const Health& health, SprayDetail detail)
    : trunks_(router, health),
      detail_(std::move(detail)),
      spine_peaks_(trunks_.spine_pair_count()),
      outweighed_(trunks_.trunk_count()) {
  for (const NodeId at : trunks_.lower_switches()) {
    for (const Trunk& trunk : trunks_.above(at)) {
      for (std::vector<double>& loads : load_per_share_)
        loads.push_back(trunk.live > 0 ? 1 / std::max(trunk.live * trunk.speed, least_speed) : 0);
    }
  }
  groups_.resize(trunks_.lower_switches().size());
  for (const NodeId at : trunks_.lower_switches()) {
    const bool open = trunks_.is_leaf(at) && (detail_.all_leaves_open || detail_.open_leaves.contains(at) ||
                                              trunks_.above(at).size() <= most_trunks_left_open);
    for (const Direction direction : {up, down}) make_group(at, direction, open);
  }
  std::vector<double> shares;
  trunks_.for_each_spine_pair([&](NodeId from, NodeId to) {
    trunks_.split(from, to, shares);
    spine_peaks_[trunks_.spine_pair(from, to)] = {peak(from, up, shares), peak(to, down, shares)};
  });
  for (const NodeId at : trunks_.lower_switches()) {
    for (const Direction direction : {up, down}) {
      if (detail_.spines_apart && !has_dominant_trunk(at, direction)) make_group(at, direction, true);
    }
  }
}

// Traffic leaves a switch by each of its cables alike, and comes down each trunk alike.
void SprayPeaks::make_group(NodeId at, Direction direction, bool open) {
  const std::span<const Trunk> trunks = trunks_.above(at);
  CLOSIM_ASSERT(!trunks.empty());
  const auto strength = [&](const Trunk& trunk) {
    return trunk.speed * (direction == up ? std::min(trunk.live, 1U) : trunk.live);
  };
  const double strongest = strength(std::ranges::max(trunks, {}, strength));
  const bool own_group = trunks_.is_leaf(at) || detail_.spines_apart;
  Group& group = groups_[at][direction];
  group = {.cable = trunks[0].slowest, .speed = 0};
  for (std::uint32_t i = 0; i < trunks.size(); ++i) {
    const Trunk& trunk = trunks[i];
    const bool weak = own_group && trunk.live > 0 && strength(trunk) < strongest;
    if (open || weak) {
      group.apart.push_back(i);
      load_per_share_[direction][trunks_.first_trunk(at) + i] = 0;
      outweighed_[trunks_.first_trunk(at) + i][direction] = true;
    }
    if (!weak && strength(trunk) > 0 && (group.speed == 0 || trunk.speed < group.speed)) {
      group.cable = trunk.slowest;
      group.speed = trunk.speed;
    }
  }
}

double SprayPeaks::peak(NodeId at, Direction direction, const std::vector<double>& shares) const {
  const double* const loads = load_per_share_[direction].data() + trunks_.first_trunk(at);
  double most = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) most = std::max(most, shares[i] * loads[i]);
  for (std::size_t i = 0; i < shares.size() && !crosses_failed_cable(most); ++i) {
    if (shares[i] * loads[i] < most * (1 - equal_within))
      outweighed_[trunks_.first_trunk(at) + i][direction].store(true, std::memory_order_relaxed);
  }
  return most;
}

bool SprayPeaks::has_dominant_trunk(NodeId at, Direction direction) const {
  return std::ranges::any_of(
      std::span(outweighed_).subspan(trunks_.first_trunk(at), trunks_.above(at).size()),
      [&](const auto& outweighed) { return !outweighed[direction]; });
}

void SprayPeaks::add_group(NodeId at, Direction direction, double peak, Loads& loads) const {
  const Group& group = groups_[at][direction];
  if (crosses_failed_cable(peak)) {
    loads.flows = false;
  } else if (peak > 0) {
    loads.parts.push_back(
        {direction == up ? up_link(group.cable) : down_link(group.cable), peak * group.speed});
  }
}

void SprayPeaks::add_apart(NodeId at, Direction direction, const std::vector<double>& shares, double amount,
                           Loads& loads) const {
  const std::span<const Trunk> trunks = trunks_.above(at);
  for (const std::uint32_t i : groups_[at][direction].apart) {
    if (shares[i] == 0) continue;
    const CableId cable = trunks[i].slowest;
    loads.parts.push_back(
        {direction == up ? up_link(cable) : down_link(cable), amount * shares[i] / trunks[i].live});
  }
}

// The links above one pod's spines. `amounts` go from each spine of one pod to its like in the other.
void SprayPeaks::add_spines(NodeId from, NodeId to, std::span<const double> amounts, Direction direction,
                            Scratch& scratch) const {
  const NodeId first = direction == up ? from : to;
  const std::size_t first_pair = trunks_.spine_pair(from, to);
  double most = 0;
  NodeId working = first;
  for (std::uint32_t i = 0; i < amounts.size(); ++i) {
    const Group& group = groups_[first + i][direction];
    if (group.speed > groups_[working][direction].speed) working = first + i;
    if (amounts[i] == 0) continue;
    const double peak = amounts[i] * spine_peaks_[first_pair + i][direction];
    most = std::max(most, peak);
    if (!detail_.spines_apart) continue;
    if (!is_open(first + i, direction)) add_group(first + i, direction, peak, scratch.loads);
    if (group.apart.empty()) continue;
    trunks_.split(from + i, to + i, scratch.shares);
    add_apart(first + i, direction, scratch.shares, amounts[i], scratch.loads);
  }
  if (!detail_.spines_apart) add_group(working, direction, most, scratch.loads);
}

const SprayPeaks::Loads& SprayPeaks::at_leaves(NodeId from, NodeId to, Scratch& scratch) const {
  if (scratch.parts_at_leaves > most_parts_known) {
    scratch.at_leaves.clear();
    scratch.parts_at_leaves = 0;
  }
  const auto [entry, is_new] = scratch.at_leaves.try_emplace(std::uint64_t{from.value} << 32U | to.value);
  Loads& loads = entry->second;
  if (!is_new) return loads;
  trunks_.split(from, to, scratch.shares);
  for (const Direction direction : {up, down}) {
    const NodeId leaf = direction == up ? from : to;
    add_apart(leaf, direction, scratch.shares, 1, loads);
    add_group(leaf, direction, peak(leaf, direction, scratch.shares), loads);
  }
  scratch.parts_at_leaves += loads.parts.size() + 1;
  return loads;
}

const SprayPeaks::Loads& SprayPeaks::loads_of(std::span<const LeafCrossing> crossings,
                                              Scratch& scratch) const {
  Loads& loads = scratch.loads;
  loads.flows = true;
  loads.parts.clear();
  if (detail_.no_links) return loads;
  scratch.between_pods.clear();
  for (const auto& [from, to, amount] : crossings) {
    const Loads& own = at_leaves(from, to, scratch);
    loads.flows = loads.flows && own.flows;
    for (const auto& [link, share] : own.parts) loads.parts.push_back({link, share * amount});
    if (trunks_.in_one_pod(from, to)) continue;
    trunks_.split(from, to, scratch.shares);
    std::vector<double>& amounts =
        scratch.between_pods[{trunks_.above(from)[0].parent, trunks_.above(to)[0].parent}];
    amounts.resize(scratch.shares.size());
    for (std::size_t i = 0; i < amounts.size(); ++i) amounts[i] += amount * scratch.shares[i];
  }
  for (const auto& [pods, amounts] : scratch.between_pods) {
    for (const Direction direction : {up, down})
      add_spines(pods.first, pods.second, amounts, direction, scratch);
  }
  return loads;
}

bool SprayPeaks::refine(const HeldTiers& held, SprayDetail& detail) const {
  bool needed = held[2] && !detail.spines_apart;
  if (needed) detail.spines_apart = true;
  if (!held[1] && !needed) return false;
  for (const NodeId leaf : IdRange<NodeId>{NodeId{0}, trunks_.above(NodeId{0})[0].parent}) {
    if (!is_open(leaf, up) && !(has_dominant_trunk(leaf, up) && has_dominant_trunk(leaf, down)))
      needed |= detail.open_leaves.insert(leaf).second;
  }
  return needed;
}

}  // namespace closim::inline routing
