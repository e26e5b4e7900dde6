#include "workloads/collectives/tree.hpp"

#include <algorithm>
#include <bit>

#include "workloads/collectives/kernels.hpp"

namespace closim::inline collectives {

std::uint32_t BinaryTree::relabel(std::uint32_t group, bool back) const {
  if (!second_) return group;
  if (groups_ % 2 == 0) return groups_ - 1 - group;
  return (group + (back ? 1 : groups_ - 1)) % groups_;
}

// A label's height is its count of trailing zeros, so the odd labels are the leaves and 0 is the root.
std::uint32_t BinaryTree::parent(std::uint32_t label) const {
  const std::uint32_t lowest = 1U << static_cast<unsigned>(std::countr_zero(label));
  const std::uint32_t above = (label - lowest) | (2 * lowest);
  return above < groups_ ? above : label - lowest;
}

std::uint32_t BinaryTree::add_edges(const NvlinkGroups& groups, std::uint32_t channel, std::uint8_t on_nic,
                                    Bytes bytes, TransferList& list) const {
  std::uint32_t depth = 0;
  const auto number =
      static_cast<std::uint16_t>(channel + (second_ && on_nic > 1 ? groups.nic_rank_count() : 0));
  for (std::uint32_t label = 1; label < groups_; ++label) {
    const std::uint32_t upper = relabel(parent(label), true);
    const GpuId above = groups.nic_rank(upper, channel);
    const GpuId below = groups.nic_rank(relabel(label, true), channel);
    list.edges.push_back({below, above, bytes, number, Exit::on_rail, partial_sum, partial_sum});
    list.edges.push_back({above, below, bytes, number, Exit::on_rail, result_stage(upper), whole_sum});
    std::uint32_t hops = 0;
    for (std::uint32_t at = label; at != 0; at = parent(at)) ++hops;
    depth = std::max(depth, hops);
  }
  return depth;
}

void add_tree(const CollectiveCall& call, TransferList& list) {
  NvlinkGroups groups(call);
  const Channels channels(call, groups, Graph::tree);
  std::vector<GpuId> chain;
  for (std::uint32_t part = 0; part < 2 * groups.nic_rank_count(); ++part) {
    const auto channel = static_cast<std::uint16_t>(part / 2);
    const Bytes bytes = channels.share(channel).part(part % 2, 2);
    const std::uint8_t on_nic = channels.on_each_nic(channel);
    const BinaryTree tree(groups.count(), part % 2 == 1);
    const std::uint32_t depth = tree.add_edges(groups, channel, on_nic, bytes, list);
    for (std::uint32_t group = 0; group < groups.count(); ++group) {
      chain.clear();
      groups.append_from_nic_rank(group, channel, chain);
      for (std::size_t i = 1; i < chain.size(); ++i) {
        list.edges.push_back(
            {chain[i], chain[i - 1], bytes, channel, Exit::on_rail, partial_sum, partial_sum});
        list.edges.push_back({chain[i - 1], chain[i], bytes, channel, Exit::on_rail,
                              i == 1 ? tree.result_stage(group) : whole_sum, whole_sum});
      }
    }
    list.close_transfer(tree_transfer(call, 2 * (depth + groups.largest() - 1), 2 * depth, bytes),
                        BinaryTree::own_channels(on_nic));
  }
  close_phase(call, Kernel::tree, list);
}

}  // namespace closim::inline collectives
