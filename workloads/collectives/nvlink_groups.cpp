#include "workloads/collectives/nvlink_groups.hpp"

#include <iterator>

namespace closim::inline collectives {
namespace {

// Placement may scatter a rack's hosts, and a rank order a host's ranks.
std::vector<GpuId> gather_domains(const CollectiveCall& call) {
  const auto domain = [&](GpuId gpu) { return call.fabric.gpus()[gpu].domain; };
  std::vector<GpuId> order(call.members.begin(), call.members.end());
  if (std::ranges::is_sorted(order, {}, domain)) return order;
  std::unordered_map<std::uint32_t, std::uint32_t> first_seen;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> places;
  places.reserve(order.size());
  for (std::uint32_t i = 0; i < order.size(); ++i)
    places.emplace_back(first_seen.try_emplace(domain(order[i]).value, i).first->second, i);
  std::ranges::sort(places);
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = call.members[places[i].second];
  return order;
}

}  // namespace

NvlinkGroups::NvlinkGroups(const CollectiveCall& call) : order_(gather_domains(call)) {
  CLOSIM_ASSERT(!order_.empty());
  const Gpu* previous = nullptr;
  for (std::uint32_t i = 0; i < order_.size(); ++i) {
    const Gpu& gpu = call.fabric.gpus()[order_[i]];
    if (previous == nullptr || gpu.domain != previous->domain)
      groups_.push_back({.first = i, .first_nic_rank = size32(nic_ranks_)});
    Group& group = groups_.back();
    if (group.size == 0 || gpu.endpoints.first != previous->endpoints.first) {
      nic_ranks_.push_back(group.size);
      ++group.nic_ranks;
    }
    ++group.size;
    largest_ = std::max(largest_, group.size);
    previous = &gpu;
  }
  if (groups_.size() > 1) nic_rank_count_ = std::ranges::min(groups_, {}, &Group::nic_ranks).nic_ranks;
}

void NvlinkGroups::append_from_nic_rank(std::uint32_t group, std::uint32_t channel,
                                        std::vector<GpuId>& order) const {
  const std::span<const GpuId> all = members(group);
  std::ranges::rotate_copy(all, all.begin() + nic_rank_index(group, channel), std::back_inserter(order));
}

}  // namespace closim::inline collectives
