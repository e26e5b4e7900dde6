#include "workloads/collectives/switched.hpp"

#include <algorithm>

#include "workloads/collectives/kernels.hpp"
#include "workloads/collectives/tree.hpp"

namespace closim::inline collectives {
namespace {

constexpr std::uint8_t delivered = 3;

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
  const auto number = static_cast<std::uint16_t>(channel);
  // The channel takes its NIC rank, and the members up to the next channel's.
  const std::uint32_t nic_rank = groups.nic_rank_index(group, channel);
  const std::uint32_t end =
      channel + 1 < groups.nic_rank_count() ? groups.nic_rank_index(group, channel + 1) : count;
  for (std::uint32_t i = nic_rank; i < end; ++i) {
    list.edges.push_back(
        {members[(i + count - 1) % count], members[i], bytes, number, Exit::on_rail, 0, partial_sum});
    list.edges.push_back({members[i], members[(i + 1) % count], bytes, number, Exit::on_rail,
                          i == nic_rank ? result_stage : partial_sum, delivered});
  }
}

std::uint32_t steps_inside(const NvlinkGroups& groups) { return groups.largest() > 1 ? 2 : 0; }

}  // namespace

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
      list.edges.push_back({groups.nic_rank(group, channel),
                            groups.nic_rank((group + 1) % groups.count(), channel), bytes,
                            static_cast<std::uint16_t>(channel), Exit::on_rail, partial_sum, whole_sum});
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
    const auto number = static_cast<std::uint16_t>(channel);
    std::uint32_t steps = 1;
    for (std::uint32_t group = 0; group < groups.count(); ++group) {
      chain.clear();
      groups.append_from_nic_rank(group, channel, chain);
      if (group > 0) {
        list.edges.push_back({groups.nic_rank(0, channel), chain[0], bytes, number, Exit::on_rail});
      } else if (channel > 0) {
        // The root hands this channel's share to the NIC rank, and the chain passes the root by.
        std::erase(chain, call.members[0]);
        chain.insert(chain.begin(), call.members[0]);
      }
      for (std::size_t i = 1; i < chain.size(); ++i)
        list.edges.push_back({chain[i - 1], chain[i], bytes, number, Exit::on_rail});
      steps = std::max(steps, size32(chain) - (group > 0 ? 0 : 1));
    }
    list.close_transfer(tree_transfer(call, steps, crossings, bytes, Shape::multicast));
  }
  close_phase(call, Kernel::ring, list);
}

}  // namespace closim::inline collectives
