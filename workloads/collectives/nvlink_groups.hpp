// A collective's members by NVLink domain, and the NICs through which they reach each other.
#pragma once

#include "workloads/program/collective.hpp"

namespace closim::inline collectives {

// An NVLink group is the members that share a domain, such as the eight GPUs of one host. Its NIC ranks are
// the members through which channels enter it: one for each NIC.
class NvlinkGroups {
 public:
  explicit NvlinkGroups(const CollectiveCall& call);

  [[nodiscard]] std::uint32_t count() const { return size32(groups_); }
  // Every ring crosses every group, so all use as many NIC ranks as the one with the fewest has.
  [[nodiscard]] std::uint32_t nic_rank_count() const { return nic_rank_count_; }
  void use_first_nic_ranks(std::uint32_t count) { nic_rank_count_ = count; }
  [[nodiscard]] std::uint32_t largest() const { return largest_; }
  // The root is the first member of the first group.
  [[nodiscard]] std::span<const GpuId> members(std::uint32_t group) const {
    return std::span(order_).subspan(groups_[group].first, groups_[group].size);
  }
  [[nodiscard]] std::uint32_t nic_rank_index(std::uint32_t group, std::uint32_t channel) const {
    return nic_ranks_[groups_[group].first_nic_rank + channel];
  }
  [[nodiscard]] GpuId nic_rank(std::uint32_t group, std::uint32_t channel) const {
    return members(group)[nic_rank_index(group, channel)];
  }
  // Appends the group's members, starting with the channel's NIC rank.
  void append_from_nic_rank(std::uint32_t group, std::uint32_t channel, std::vector<GpuId>& order) const;

 private:
  struct Group {
    std::uint32_t first = 0;
    std::uint32_t size = 0;
    std::uint32_t first_nic_rank = 0;
    std::uint32_t nic_ranks = 0;
  };

  std::vector<GpuId> order_;
  std::vector<std::uint32_t> nic_ranks_;  // as offsets into their groups
  std::vector<Group> groups_;
  std::uint32_t nic_rank_count_ = 1;
  std::uint32_t largest_ = 1;
};

}  // namespace closim::inline collectives
