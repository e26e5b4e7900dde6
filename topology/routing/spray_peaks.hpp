// Keeps sprayed flows to a few links when faults have made all of a Clos's switches differ.
//
// One link stands for a *group*: a switch's links up, or its links from above. A flow weighs on it with its
// highest load on any link of the group, so no link is ever fuller than the one that stands for it. That
// changes no rate if either of these holds:
//
// - The group never holds a flow back.
// - The group has a *dominant trunk*, one on which every flow has its highest load. A leaf's uplink to a
// spine
//   that reaches all of the leaf's peers is one.
//
// A switch's trunks that are weaker than its others stay out of its group, since they would seldom leave it a
// dominant trunk. A pass starts with a group for each leaf, and one for all of a pod's spines. If neither
// reason held for one of them, the pass is made again in more detail.
#pragma once

#include <atomic>
#include <bitset>

#include "topology/routing/clos_trunks.hpp"
#include "topology/routing/link_pools.hpp"

namespace closim::inline routing {

struct SprayDetail {
  // The most that there is. It needs no second pass.
  static SprayDetail full() { return {.spines_apart = true, .all_leaves_open = true}; }
  // For a caller that finds the links between switches itself.
  static SprayDetail none() { return {.no_links = true}; }

  bool spines_apart = false;
  // These have no groups, and each of their trunks counts.
  bool all_leaves_open = false;
  std::set<NodeId> open_leaves = {};
  bool no_links = false;
};

// The tiers of cables that have held a flow back.
using HeldTiers = std::bitset<256>;

class SprayPeaks {
 public:
  // Amounts on links. `flows` is false if one of them is down.
  struct Loads {
    bool flows = true;
    std::vector<LinkPools::Part> parts;
  };
  // Each thread needs its own.
  struct Scratch {
    Loads loads;
    std::unordered_map<std::uint64_t, Loads> at_leaves;  // by pair of leaves, for an amount of 1
    std::size_t parts_at_leaves = 0;
    std::map<std::pair<NodeId, NodeId>, std::vector<double>> between_pods;  // by their first spines
    std::vector<double> shares;
  };

  SprayPeaks(const Router& router, const Health& health, SprayDetail detail);

  // Of one flow, whose crossings all have routes. A link may come more than once. Threads may call this at
  // once.
  const Loads& loads_of(std::span<const LeafCrossing> crossings, Scratch& scratch) const;
  // Adds to `detail` what the flows so far have shown to be needed, and returns whether anything was.
  bool refine(const HeldTiers& held, SprayDetail& detail) const;
  [[nodiscard]] const ClosTrunks& trunks() const { return trunks_; }

 private:
  enum Direction : std::uint8_t { up, down };
  struct Group {
    CableId cable;  // the slowest that works, since that is the likeliest to hold flows back
    double speed = 1;
    std::vector<std::uint32_t> apart = {};  // the trunks that are not in it
  };

  void make_group(NodeId at, Direction direction, bool open);
  double peak(NodeId at, Direction direction, const std::vector<double>& shares) const;
  [[nodiscard]] bool has_dominant_trunk(NodeId at, Direction direction) const;
  void add_group(NodeId at, Direction direction, double peak, Loads& loads) const;
  void add_apart(NodeId at, Direction direction, const std::vector<double>& shares, double amount,
                 Loads& loads) const;
  [[nodiscard]] bool is_open(NodeId at, Direction direction) const {
    return groups_[at][direction].apart.size() == trunks_.above(at).size();
  }
  const Loads& at_leaves(NodeId from, NodeId to, Scratch& scratch) const;
  void add_spines(NodeId from, NodeId to, std::span<const double> amounts, Direction direction,
                  Scratch& scratch) const;

  ClosTrunks trunks_;
  SprayDetail detail_;
  IdVector<NodeId, std::array<Group, 2>> groups_;
  // By direction and trunk: its fullest cable's load for each share, in units of a full speed. 0 if it is
  // apart.
  std::array<std::vector<double>, 2> load_per_share_;
  std::vector<std::array<double, 2>> spine_peaks_;  // by spine pair and direction
  // By trunk and direction: some flow loads another trunk of the group more.
  mutable std::vector<std::array<std::atomic<bool>, 2>> outweighed_;
};

}  // namespace closim::inline routing
