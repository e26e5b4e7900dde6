#include "workloads/collectives/ring.hpp"

#include <algorithm>
#include <numeric>

namespace closim {
namespace {

// The members that share an NVLink domain, as a run of the ring's order.
struct Island {
  std::uint32_t first;
  std::uint32_t size;
  std::uint32_t first_door;  // doors are the members with a NIC that no earlier one uses
  std::uint32_t doors;
};

struct RingLayout {
  std::vector<GpuId> order;
  std::vector<std::uint32_t> doors;  // as offsets into their islands
  std::vector<Island> islands;
  std::uint32_t channels = 1;
};

// Placement keeps a host's ranks together but may scatter a rack's hosts, so those are gathered here.
std::vector<GpuId> gather_domains(const CollectiveCall& call) {
  const auto domain = [&](GpuId gpu) { return call.fabric.gpus()[gpu].domain; };
  std::vector<GpuId> order(call.members.begin(), call.members.end());
  if (std::ranges::is_sorted(order, {}, domain)) return order;
  std::vector<std::uint32_t> first_seen(call.fabric.gpus().back().domain.value + 1, size32(order));
  for (std::uint32_t i = size32(order); i-- > 0;) first_seen[domain(order[i]).value] = i;
  std::ranges::stable_sort(order, {}, [&](GpuId gpu) { return first_seen[domain(gpu).value]; });
  return order;
}

RingLayout lay_out(const CollectiveCall& call) {
  RingLayout ring{.order = gather_domains(call), .doors = {}, .islands = {}};
  const Gpu* previous = nullptr;
  for (std::uint32_t i = 0; i < ring.order.size(); ++i) {
    const Gpu& gpu = call.fabric.gpus()[ring.order[i]];
    if (previous == nullptr || gpu.domain != previous->domain)
      ring.islands.push_back({i, 0, size32(ring.doors), 0});
    Island& island = ring.islands.back();
    if (previous == nullptr || gpu.endpoints.first != previous->endpoints.first) {
      ring.doors.push_back(island.size);
      ++island.doors;
    }
    ++island.size;
    previous = &gpu;
  }
  // Every channel crosses every island, so the one with the fewest NICs sets their number.
  if (ring.islands.size() > 1) ring.channels = std::ranges::min(ring.islands, {}, &Island::doors).doors;
  return ring;
}

// Channel c enters each island at its c-th NIC and visits all of its members before it leaves.
void order_channel(const RingLayout& ring, std::uint32_t channel, std::vector<GpuId>& order) {
  order.clear();
  for (const Island& island : ring.islands) {
    const auto first = ring.order.begin() + island.first;
    std::rotate_copy(first, first + ring.doors[island.first_door + channel], first + island.size,
                     std::back_inserter(order));
  }
}

// The buffer is cut into a piece for each rank. In one pass, each edge carries every piece but one.
Bytes edge_bytes(CollectiveOp op, Bytes share, std::uint32_t edge, std::uint32_t ranks) {
  const Bytes one_pass = share - share.part(edge, ranks);
  switch (op) {
    case CollectiveOp::allreduce: return one_pass + share - share.part((edge + 1) % ranks, ranks);
    case CollectiveOp::allgather:
    case CollectiveOp::reducescatter: return one_pass;
    default: return share;
  }
}

}  // namespace

bool ring_supports(CollectiveOp op) { return op != CollectiveOp::alltoall && op != CollectiveOp::sendrecv; }

void add_ring_transfers(const CollectiveCall& call, TransferList& list) {
  const CollectiveOp op = call.collective.op;
  const RingLayout ring = lay_out(call);
  const std::uint32_t ranks = size32(ring.order);
  const bool rooted = op == CollectiveOp::broadcast || op == CollectiveOp::reduce;
  const std::uint64_t steps = (op == CollectiveOp::allreduce ? 2 : 1) * std::uint64_t{ranks - 1};
  std::vector<GpuId> order;
  for (std::uint32_t channel = 0; channel < ring.channels; ++channel) {
    order_channel(ring, channel, order);
    if (rooted) {
      // The ring is cut into a chain that starts at the root for a broadcast, and ends there for a reduce.
      const auto root = std::ranges::find(order, call.members[0]);
      std::rotate(order.begin(), op == CollectiveOp::broadcast ? root : root + 1, order.end());
    }
    const Bytes share = call.size.part(channel, ring.channels);
    for (std::uint32_t edge = 0; edge < (rooted ? ranks - 1 : ranks); ++edge) {
      list.edges.push_back({.source = order[edge],
                            .destination = order[edge + 1 == ranks ? 0 : edge + 1],
                            .bytes = edge_bytes(op, share, edge, ranks) * call.collective.repeats,
                            .channel = static_cast<std::uint16_t>(channel),
                            .on_rail = true});
    }
    list.close_transfer(steps * call.collective.repeats);
  }
}

}  // namespace closim
