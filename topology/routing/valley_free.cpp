#include "topology/routing/valley_free.hpp"

#include <algorithm>
#include <utility>

namespace closim {

ValleyFreeCosts::ValleyFreeCosts(const Subnet& subnet, Ranks ranks, std::span<const SwitchId> targets)
    : ranks_(std::move(ranks)),
      column_(ranks_.size()),
      costs_(ranks_.size(), std::vector(targets.size(), unreachable)) {
  for (std::uint32_t column = 0; column < targets.size(); ++column) {
    column_[targets[column]] = column;
    costs_[targets[column]][column] = 0;
  }
  std::vector<SwitchId> order;
  for (const SwitchId id : ranks_.ids()) order.push_back(id);
  // Whole rows at a time, which the compiler vectorizes. A route down always costs less than one that climbs.
  const auto extend = [&](bool upward) {
    const std::uint8_t mark = upward ? climbs : 0;
    for (const SwitchId at : order) {
      SwitchId last;
      for (const Subnet::Trunk& trunk : subnet.switches[at].trunks) {
        const bool follows = upward ? ranks_[trunk.peer] < ranks_[at] : ranks_[trunk.peer] > ranks_[at];
        if (!follows || std::exchange(last, trunk.peer) == trunk.peer) continue;
        std::ranges::transform(
            costs_[at], costs_[trunk.peer], costs_[at].begin(), [mark](std::uint8_t own, std::uint8_t next) {
              return std::min(
                  own, static_cast<std::uint8_t>(std::min<std::uint8_t>(next | mark, unreachable - 1) + 1));
            });
      }
    }
  };
  std::ranges::stable_sort(order, std::greater<>(), [&](SwitchId id) { return ranks_[id]; });
  extend(false);
  std::ranges::reverse(order);
  extend(true);
}

}  // namespace closim
