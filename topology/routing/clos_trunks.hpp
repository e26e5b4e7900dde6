// How even spraying divides traffic in a generated Clos of two or three tiers that has faults.
//
// A *trunk* is the parallel cables between a switch and one above it. Traffic from one leaf to another leaves
// by every trunk that has a way on, and comes down the other leaf's trunk of the same number. Between two
// pods, the same holds for each pair of spines.
#pragma once

#include "topology/routing/router.hpp"

namespace closim::inline routing {

struct Trunk {
  NodeId parent;
  IdRange<CableId> cables;
  std::uint32_t live = 0;  // cables that the routing uses
  CableId slowest;         // of those
  double speed = 1;  // its share of the full speed, which is 0 if it has failed and routing has yet to know
};

// Bytes, or a weight, from one leaf to another.
struct LeafCrossing {
  NodeId from;
  NodeId to;
  double amount;
};

class ClosTrunks {
 public:
  static bool suits(const Router& router);
  ClosTrunks(const Router& router, const Health& health);

  // The switches below the top tier.
  [[nodiscard]] IdRange<NodeId> lower_switches() const {
    return {NodeId{0}, NodeId{size32(first_trunk_) - 1}};
  }
  [[nodiscard]] std::span<const Trunk> above(NodeId at) const {
    return {trunks_.data() + first_trunk_[at.value], trunks_.data() + first_trunk_[at.value + 1]};
  }
  [[nodiscard]] bool is_leaf(NodeId at) const { return at < first_spine_; }
  [[nodiscard]] std::size_t trunk_count() const { return trunks_.size(); }
  [[nodiscard]] std::size_t first_trunk(NodeId at) const { return first_trunk_[at.value]; }

  // Pairs of spines that have the same number in different pods of a plane.
  void for_each_spine_pair(const std::function<void(NodeId from, NodeId to)>& visit) const;
  [[nodiscard]] std::size_t spine_pair_count() const { return joined_.size(); }
  // The pairs between two pods are numbered in a row.
  [[nodiscard]] std::size_t spine_pair(NodeId from, NodeId to) const;
  [[nodiscard]] bool in_one_pod(NodeId leaf, NodeId other) const {
    return above(leaf)[0].parent == above(other)[0].parent;
  }

  // Between two leaves or such a pair of spines: the share of the traffic on each trunk, or 0s with no route.
  void split(NodeId from, NodeId to, std::vector<double>& shares) const;
  // Calls add(link, amount) for each link that the crossings load.
  void spread(std::span<const LeafCrossing> crossings, const std::function<void(LinkId, double)>& add) const;

 private:
  const Router& router_;
  std::vector<Trunk> trunks_;
  std::vector<std::uint32_t> first_trunk_;  // by switch
  NodeId first_spine_;
  std::uint32_t pod_width_ = 0;
  std::uint32_t pods_ = 0;            // in a plane
  std::vector<std::uint8_t> joined_;  // by spine pair: whether a core joins them
};

}  // namespace closim::inline routing
