// Trees. NCCL runs the double binary tree of Sanders, Speck and Träff (2009) as a chain inside each NVLink
// domain, and two trees between the domains. Each tree carries half, and a domain is a leaf of at least one.
// In the other algorithms here, switches reduce or copy the data for a part of the way.

#include "workloads/collectives/channels.hpp"
#include "workloads/collectives/planners.hpp"

namespace closim::inline collectives {
namespace {

// The stages at which a member holds its subtree's sum, the whole sum, and the sum from the NVLink switch.
constexpr std::uint8_t partial_sum = 1;
constexpr std::uint8_t whole_sum = 2;
constexpr std::uint8_t delivered = 3;

// One of the two trees over the groups' NIC ranks.
class BinaryTree {
 public:
  BinaryTree(std::uint32_t groups, bool second) : groups_(groups), second_(second) {}

  // Of a NIC's channels, each tree has half. A single channel serves both.
  static std::uint8_t own_channels(std::uint8_t on_nic) {
    return static_cast<std::uint8_t>((on_nic + 1) / 2);
  }

  // The stage from which the group's NIC rank passes the whole sum on. At the root, the two sums are one.
  [[nodiscard]] std::uint8_t result_stage(std::uint32_t group) const {
    return relabel(group) == 0 ? partial_sum : whole_sum;
  }
  // Adds the edges up and down, and returns how many lie between the root and the deepest NIC rank.
  std::uint32_t add_edges(const NvlinkGroups& groups, std::uint32_t channel, std::uint8_t on_nic, Bytes bytes,
                          TransferList& list) const {
    std::uint32_t depth = 0;
    const std::uint32_t number = channel + (second_ && on_nic > 1 ? groups.nic_rank_count() : 0);
    for (std::uint32_t label = 1; label < groups_; ++label) {
      const std::uint32_t upper = relabel(parent(label), true);
      const GpuId above = groups.nic_rank(upper, channel);
      const GpuId below = groups.nic_rank(relabel(label, true), channel);
      list.edges.push_back(rail_edge(below, above, bytes, number, partial_sum, partial_sum));
      list.edges.push_back(rail_edge(above, below, bytes, number, result_stage(upper), whole_sum));
      std::uint32_t hops = 0;
      for (std::uint32_t at = label; at != 0; at = parent(at)) ++hops;
      depth = std::max(depth, hops);
    }
    return depth;
  }

 private:
  // The second tree is the first one mirrored, or shifted by one if the number is odd.
  [[nodiscard]] std::uint32_t relabel(std::uint32_t group, bool back = false) const {
    if (!second_) return group;
    if (groups_ % 2 == 0) return groups_ - 1 - group;
    return (group + (back ? 1 : groups_ - 1)) % groups_;
  }

  // A label's height is its count of trailing zeros, so the odd labels are the leaves and 0 is the root.
  [[nodiscard]] std::uint32_t parent(std::uint32_t label) const {
    const std::uint32_t lowest = 1U << static_cast<unsigned>(std::countr_zero(label));
    const std::uint32_t above = (label - lowest) | (2 * lowest);
    return above < groups_ ? above : label - lowest;
  }

  std::uint32_t groups_;
  bool second_;
};

// With NVLS, each of m members sends its buffer into the switch once and gets the sum of its own piece, then
// sends that piece and gets the whole. So each NVLink carries 1 + 1/m buffers each way; a ring puts 2 - 2/m
// there.
double nvlink_buffers(const CollectiveCall& call, std::uint32_t members) {
  return call.setting.gpu.nvls_speedup > 0 ? 1 + 1.0 / members : 2 - 2.0 / members;
}

// NCCL's bus bandwidth with NVLS is a multiple of a ring's that hardly depends on the number of ranks.
double nvls_load(const CollectiveCall& call, const NvlinkGroups& groups) {
  const double speedup = call.setting.gpu.nvls_speedup;
  if (speedup == 0) return 1;
  return std::max(bus_factor(CollectiveOp::allreduce, size32(call.members)) / speedup /
                      nvlink_buffers(call, groups.largest()),
                  1.0);
}

// The NVLink switch is no rank, so edges between neighbors stand for its traffic: half on the way to the sum,
// and half on the way back. `part` is one of the equal `parts` of what the channel's members move.
void add_inside(const CollectiveCall& call, const NvlinkGroups& groups, std::uint32_t group,
                std::uint32_t channel, std::uint8_t result_stage, std::uint32_t parts, TransferList& list) {
  const std::span<const GpuId> members = groups.members(group);
  const std::uint32_t count = size32(members);
  if (count < 2) return;
  const Bytes bytes{static_cast<std::int64_t>(call.size.real() * nvlink_buffers(call, count) / 2 / parts)};
  // The channel takes its NIC rank, and the members up to the next channel's.
  const std::uint32_t nic_rank = groups.nic_rank_index(group, channel);
  const std::uint32_t end =
      channel + 1 < groups.nic_rank_count() ? groups.nic_rank_index(group, channel + 1) : count;
  for (std::uint32_t i = nic_rank; i < end; ++i) {
    list.edges.push_back(
        rail_edge(members[(i + count - 1) % count], members[i], bytes, channel, 0, partial_sum));
    list.edges.push_back(rail_edge(members[i], members[(i + 1) % count], bytes, channel,
                                   i == nic_rank ? result_stage : partial_sum, delivered));
  }
}

std::uint32_t steps_inside(const NvlinkGroups& groups) { return groups.largest() > 1 ? 2 : 0; }

}  // namespace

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
        list.edges.push_back(rail_edge(chain[i], chain[i - 1], bytes, channel, partial_sum, partial_sum));
        list.edges.push_back(rail_edge(chain[i - 1], chain[i], bytes, channel,
                                       i == 1 ? tree.result_stage(group) : whole_sum, whole_sum));
      }
    }
    list.close_transfer(tree_transfer(call, 2 * (depth + groups.largest() - 1), 2 * depth, bytes),
                        BinaryTree::own_channels(on_nic));
  }
  close_phase(call, Kernel::tree, list);
}

void add_nvls(const CollectiveCall& call, TransferList& list) {
  NvlinkGroups groups(call);
  const std::uint8_t on_nic = Channels(call, groups, Graph::nvls_tree).on_each_nic(0);
  const std::uint32_t trees = groups.count() > 1 ? 2 : 1;
  for (std::uint32_t part = 0; part < trees * groups.nic_rank_count(); ++part) {
    const Bytes bytes = call.size.part(part, trees * groups.nic_rank_count());
    const BinaryTree tree(groups.count(), part % trees == 1);
    const std::uint32_t crossings = 2 * tree.add_edges(groups, part / trees, on_nic, bytes, list);
    for (std::uint32_t group = 0; group < groups.count(); ++group)
      add_inside(call, groups, group, part / trees, tree.result_stage(group), trees, list);
    list.close_transfer(tree_transfer(call, crossings + steps_inside(groups), crossings,
                                      call.size / (trees * groups.largest())),
                        BinaryTree::own_channels(on_nic));
  }
  close_phase(call, Kernel::switched, list, nvls_load(call, groups));
}

// Edges from each NIC rank to the next cover every link of the switches' tree in both directions.
void add_sharp(const CollectiveCall& call, TransferList& list) {
  const NvlinkGroups groups(call);
  const std::uint32_t crossings = groups.count() > 1 ? 1 : 0;
  for (std::uint32_t channel = 0; channel < groups.nic_rank_count(); ++channel) {
    const Bytes bytes = call.size.part(channel, groups.nic_rank_count());
    for (std::uint32_t group = 0; group < groups.count(); ++group) {
      add_inside(call, groups, group, channel, whole_sum, 1, list);
      if (crossings == 0) continue;
      list.edges.push_back(rail_edge(groups.nic_rank(group, channel),
                                     groups.nic_rank((group + 1) % groups.count(), channel), bytes, channel,
                                     partial_sum, whole_sum));
    }
    list.close_transfer(
        tree_transfer(call, crossings + steps_inside(groups), crossings, bytes, Shape::reduction));
  }
  close_phase(call, Kernel::switched, list, nvls_load(call, groups));
}

void add_multicast(const CollectiveCall& call, TransferList& list) {
  const NvlinkGroups groups(call);
  const std::uint32_t crossings = groups.count() > 1 ? 1 : 0;
  std::vector<GpuId> chain;
  for (std::uint32_t channel = 0; channel < groups.nic_rank_count(); ++channel) {
    const Bytes bytes = call.size.part(channel, groups.nic_rank_count());
    std::uint32_t steps = 1;
    for (std::uint32_t group = 0; group < groups.count(); ++group) {
      chain.clear();
      groups.append_from_nic_rank(group, channel, chain);
      if (group > 0) {
        list.edges.push_back(rail_edge(groups.nic_rank(0, channel), chain[0], bytes, channel));
      } else if (channel > 0) {
        // The root hands this channel's share to the NIC rank, and the chain passes the root by.
        std::erase(chain, call.members[0]);
        chain.insert(chain.begin(), call.members[0]);
      }
      for (std::size_t i = 1; i < chain.size(); ++i)
        list.edges.push_back(rail_edge(chain[i - 1], chain[i], bytes, channel));
      steps = std::max(steps, size32(chain) - (group > 0 ? 0 : 1));
    }
    list.close_transfer(tree_transfer(call, steps, crossings, bytes, Shape::multicast));
  }
  close_phase(call, Kernel::ring, list);
}

}  // namespace closim::inline collectives
