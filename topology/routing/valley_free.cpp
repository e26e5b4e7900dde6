#include "topology/routing/valley_free.hpp"

#include "base/assert.hpp"

namespace closim::inline routing {
namespace {

// own[i] = min(own[i], (neighbor[i] | mark) + 1), saturating at 0xFF, in a form that the compiler vectorizes.
void shorten(std::span<std::uint8_t> own, std::span<const std::uint8_t> neighbor, std::uint8_t mark) {
  for (std::size_t i = 0; i < own.size(); ++i) {
    const auto next = static_cast<std::uint8_t>(neighbor[i] | mark);
    const auto through = static_cast<std::uint8_t>(next + (next != 0xFF ? 1 : 0));
    own[i] = through < own[i] ? through : own[i];
  }
}

}  // namespace

ValleyFreeCosts::ValleyFreeCosts(const Subnet& subnet, SwitchRanks ranks, std::span<const SwitchId> targets)
    : ranks_(std::move(ranks)),
      column_(ranks_.size()),
      costs_(ranks_.size(), std::vector(targets.size(), unreachable)) {
  CLOSIM_ASSERT(ranks_.size() == subnet.switches.size());
  for (std::uint32_t column = 0; column < targets.size(); ++column) {
    column_[targets[column]] = column;
    costs_[targets[column]][column] = 0;
  }
  std::vector<SwitchId> order = ranks_.ids().list();
  // A route down always costs less than one that climbs.
  const auto extend = [&](bool upward) {
    const std::uint8_t mark = upward ? climbs : 0;
    for (const SwitchId at : order) {
      SwitchId last;
      for (const Subnet::Isl& isl : subnet.switches[at].isls) {
        const bool follows = upward ? ranks_[isl.peer] < ranks_[at] : ranks_[isl.peer] > ranks_[at];
        if (!follows || isl.peer == last) continue;
        last = isl.peer;
        shorten(costs_[at], costs_[isl.peer], mark);
      }
    }
  };
  std::ranges::stable_sort(order, std::greater<>(), [&](SwitchId id) { return ranks_[id]; });
  extend(false);
  std::ranges::reverse(order);
  extend(true);
  for (const SwitchId at : ranks_.ids()) {
    Exits& exits = exits_.emplace_back();
    for (const Subnet::Isl& isl : subnet.switches[at].isls) {
      const std::uint32_t rank = ranks_[isl.peer];
      std::vector<Exit>& side = rank == ranks_[at] ? exits.level : rank < ranks_[at] ? exits.up : exits.down;
      side.push_back({costs_[isl.peer].data(), isl.slot});
    }
  }
}

void ValleyFreeCosts::append_next(SwitchId at, SwitchId target, std::vector<Slot>& slots) const {
  const std::uint32_t column = column_[target];
  const std::uint8_t own = costs_[at][column];
  const auto take = [&](const std::vector<Exit>& exits, const auto& accepts) {
    const std::size_t before = slots.size();
    slots.resize(before + exits.size());
    Slot* next = slots.data() + before;
    for (const Exit& exit : exits) {
      *next = exit.slot;
      next += accepts(exit.costs[column]) ? 1 : 0;
    }
    slots.resize(static_cast<std::size_t>(next - slots.data()));
  };
  if (own == unreachable)
    return take(exits_[at].level, [](std::uint8_t cost) { return cost != unreachable; });
  if (own < climbs) return take(exits_[at].down, [own](std::uint8_t cost) { return cost + 1 == own; });
  take(exits_[at].up, [own](std::uint8_t cost) { return (cost | climbs) + 1 == own; });
}

}  // namespace closim::inline routing
