// Ranks switches by their distance from a set of them.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "topology/routing/subnet.hpp"

namespace closim::inline routing {

using Ranks = IdVector<SwitchId, std::uint32_t>;
constexpr std::uint32_t unranked = std::numeric_limits<std::uint32_t>::max();

inline Ranks rank_from(const Subnet& subnet, std::span<const SwitchId> first) {
  Ranks ranks(subnet.switches.size(), unranked);
  std::vector<SwitchId> queue(first.begin(), first.end());
  for (const SwitchId id : first) ranks[id] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const Subnet::Trunk& trunk : subnet.switches[queue[next]].trunks) {
      if (ranks[trunk.peer] != unranked) continue;
      ranks[trunk.peer] = ranks[queue[next]] + 1;
      queue.push_back(trunk.peer);
    }
  }
  return ranks;
}

}  // namespace closim::inline routing
