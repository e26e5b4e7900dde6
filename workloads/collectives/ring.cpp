// Pipelined rings, one for each NIC, as NCCL builds them.
#include "workloads/collectives/channels.hpp"
#include "workloads/collectives/planners.hpp"

namespace closim::inline collectives {
namespace {

// The ring is cut into a chain that starts at the root for a broadcast, and ends there for a reduce.
void add_chain(const CollectiveCall& call, std::vector<GpuId>& order, Bytes share, std::uint32_t channel,
               std::uint8_t channels, TransferList& list) {
  const auto root = std::ranges::find(order, call.members[0]);
  std::rotate(order.begin(), call.collective.op == CollectiveOp::broadcast ? root : root + 1, order.end());
  std::uint32_t crossings = 0;
  for (std::size_t i = 1; i < order.size(); ++i) {
    list.edges.push_back(rail_edge(order[i - 1], order[i], share, channel));
    if (call.fabric.gpus()[order[i - 1]].domain != call.fabric.gpus()[order[i]].domain) ++crossings;
  }
  list.close_transfer(tree_transfer(call, size32(order) - 1, crossings, share), channels);
}

// One ring through `order`, for an all-reduce, all-gather or reduce-scatter of `share`. It stands for
// `channels` of NCCL's that take the same way.
// The buffer is cut into a piece for each rank. In one pass, each edge carries every piece but one.
void add_ring_channel(const CollectiveCall& call, CollectiveOp op, std::span<const GpuId> order, Bytes share,
                      std::uint32_t channel, std::uint8_t channels, TransferList& list) {
  const std::uint32_t ranks = size32(order);
  if (ranks < 2) return;
  const bool twice = op == CollectiveOp::allreduce;
  for (std::uint32_t edge = 0; edge < ranks; ++edge) {
    const std::uint32_t next = edge + 1 == ranks ? 0 : edge + 1;
    const Bytes bytes = share - share.part(edge, ranks) + (twice ? share - share.part(next, ranks) : Bytes{});
    list.edges.push_back(rail_edge(order[edge], order[next], bytes, channel));
  }
  list.close_transfer(ring_transfer(call, (twice ? 2 : 1) * (ranks - 1), list.edges.back().bytes), channels);
}

}  // namespace

void add_ring_between_domains(const CollectiveCall& call, std::span<const GpuId> members, Bytes share,
                              std::uint32_t channel, TransferList& list) {
  const CollectiveCall own{call.collective, share, members, call.fabric, call.setting};
  NvlinkGroups groups(own);
  add_ring_channel(call, call.collective.op, members, share, channel,
                   Channels(own, groups, Graph::ring).on_each_nic(0), list);
}

// Ring c enters each group at its c-th NIC and visits all of its members before it leaves.
Kernel add_rings(const CollectiveCall& call, TransferList& list) {
  const CollectiveOp op = call.collective.op;
  NvlinkGroups groups(call);
  const Channels channels(call, groups, Graph::ring);
  std::vector<GpuId> order;
  for (std::uint32_t channel = 0; channel < groups.nic_rank_count(); ++channel) {
    order.clear();
    for (std::uint32_t group = 0; group < groups.count(); ++group)
      groups.append_from_nic_rank(group, channel, order);
    const Bytes share = channels.share(channel);
    if (op == CollectiveOp::broadcast || op == CollectiveOp::reduce) {
      add_chain(call, order, share, channel, channels.on_each_nic(channel), list);
    } else {
      add_ring_channel(call, op, order, share, channel, channels.on_each_nic(channel), list);
    }
  }
  return groups.count() > 1 && groups.largest() > 1 ? Kernel::mixed_ring : Kernel::ring;
}

void add_ring(const CollectiveCall& call, TransferList& list) {
  close_phase(call, add_rings(call, list), list);
}

void add_hierarchical(const CollectiveCall& call, TransferList& list) {
  const CollectiveOp op = call.collective.op;
  const NvlinkGroups groups(call);
  const auto inside = [&](CollectiveOp half) {
    for (std::uint32_t group = 0; group < groups.count(); ++group)
      add_ring_channel(call, half, groups.members(group), call.size, 0, 1, list);
    close_phase(call, Kernel::ring, list);
  };
  if (op != CollectiveOp::allgather) inside(CollectiveOp::reducescatter);
  std::vector<GpuId> rail(groups.count());
  for (std::uint32_t channel = 0; channel < groups.nic_rank_count(); ++channel) {
    for (std::uint32_t group = 0; group < groups.count(); ++group)
      rail[group] = groups.nic_rank(group, channel);
    add_ring_between_domains(call, rail, call.size.part(channel, groups.nic_rank_count()), channel, list);
  }
  close_phase(call, Kernel::ring, list);
  if (op != CollectiveOp::reducescatter) inside(CollectiveOp::allgather);
}

}  // namespace closim::inline collectives
