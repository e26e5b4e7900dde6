// The double binary tree of Sanders, Speck and Träff (2009), as NCCL runs it: a chain inside each NVLink
// domain, and two trees between the domains. Each tree carries half, and a domain is a leaf of at least one.
#pragma once

#include "workloads/collectives/channels.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

void add_tree(const CollectiveCall& call, TransferList& list);

// The stages at which a member holds its subtree's sum, and the whole sum.
constexpr std::uint8_t partial_sum = 1;
constexpr std::uint8_t whole_sum = 2;

// One of the two trees over the groups' NIC ranks.
class BinaryTree {
 public:
  BinaryTree(std::uint32_t groups, bool second) : groups_(groups), second_(second) {}

  // Of a NIC's channels, each tree has half. A lone channel serves both.
  static std::uint8_t own_channels(std::uint8_t on_nic) {
    return static_cast<std::uint8_t>((on_nic + 1) / 2);
  }

  // The stage from which the group's NIC rank passes the whole sum on. At the root, the two sums are one.
  [[nodiscard]] std::uint8_t result_stage(std::uint32_t group) const {
    return relabel(group) == 0 ? partial_sum : whole_sum;
  }
  // Adds the edges up and down, and returns how many lie between the root and the deepest NIC rank.
  std::uint32_t add_edges(const NvlinkGroups& groups, std::uint32_t channel, std::uint8_t on_nic, Bytes bytes,
                          TransferList& list) const;

 private:
  // The second tree is the first one mirrored, or shifted by one if the number is odd.
  [[nodiscard]] std::uint32_t relabel(std::uint32_t group, bool back = false) const;
  [[nodiscard]] std::uint32_t parent(std::uint32_t label) const;

  std::uint32_t groups_;
  bool second_;
};

}  // namespace closim::inline collectives
