// The lengths of valley-free routes: those that climb the tiers, then descend, and never climb again.
#pragma once

#include "topology/routing/distances.hpp"

namespace closim::inline routing {

class ValleyFreeCosts {
 public:
  // Rank 0 is the top. Only `targets` may be asked about.
  ValleyFreeCosts(const Subnet& subnet, SwitchRanks ranks, std::span<const SwitchId> targets);
  ValleyFreeCosts(ValleyFreeCosts&&) = default;

  [[nodiscard]] bool reaches(SwitchId at, SwitchId target) const { return cost(at, target) != unreachable; }
  // Whether a neighbor is the next switch of a shortest such route. A switch that can descend never climbs.
  [[nodiscard]] bool leads(SwitchId at, SwitchId neighbor, SwitchId target) const {
    const std::uint8_t own = cost(at, target);
    const std::uint8_t next = cost(neighbor, target);
    if (own < climbs) return next + 1 == own && ranks_[neighbor] > ranks_[at];
    return own != unreachable && (next | climbs) + 1 == own && ranks_[neighbor] < ranks_[at];
  }
  // Appends the next hops' slots, in port order. A switch with no route uses its neighbors of equal rank.
  void append_next(SwitchId at, SwitchId target, std::vector<Slot>& slots) const;

 private:
  struct Exit {
    const std::uint8_t* costs;  // the neighbor's
    Slot slot;
  };
  struct Exits {
    std::vector<Exit> up;
    std::vector<Exit> down;
    std::vector<Exit> level;
  };

  static constexpr std::uint8_t climbs = 0x80;  // added to the length of a route that starts upward
  static constexpr std::uint8_t unreachable = 0xFF;

  [[nodiscard]] std::uint8_t cost(SwitchId at, SwitchId target) const { return costs_[at][column_[target]]; }

  SwitchRanks ranks_;
  IdVector<SwitchId, std::uint32_t> column_;
  IdVector<SwitchId, std::vector<std::uint8_t>> costs_;
  IdVector<SwitchId, Exits> exits_;
};

}  // namespace closim::inline routing
