// Recursive halving and doubling, as MPI libraries run them (Thakur, Rabenseifner and Gropp, 2005).

#include "workloads/collectives/planners.hpp"

namespace closim::inline collectives {
namespace {

// The buffer has a piece for each rank, and a rank sends as many as the distance to its partner. Where the
// ranks are no power of two, partners lie that far around a circle, and the longest step sends only what is
// left (Bruck).
void add_exchange(const CollectiveCall& call, std::span<const GpuId> ranks, std::uint32_t distance,
                  TransferList& list) {
  const std::uint32_t count = size32(ranks);
  CLOSIM_ASSERT(distance < count);
  const std::int64_t pieces = std::min(distance, count - distance);
  const Bytes whole = call.size / count * pieces;
  const std::int64_t rest = call.size.value % count * pieces;
  for (std::uint32_t rank = 0; rank < count; ++rank) {
    const std::uint32_t partner = std::has_single_bit(count) ? rank ^ distance : (rank + distance) % count;
    list.add_message(ranks[rank], ranks[partner], whole + Bytes{rest}.part(rank, count));
  }
  close_phase(call, Kernel::ring, list);
}

void add_halving(const CollectiveCall& call, std::span<const GpuId> ranks, TransferList& list) {
  for (std::uint32_t distance = std::bit_ceil(size32(ranks)) / 2; distance > 0; distance /= 2)
    add_exchange(call, ranks, distance, list);
}

void add_doubling(const CollectiveCall& call, std::span<const GpuId> ranks, TransferList& list) {
  for (std::uint32_t distance = 1; distance < ranks.size(); distance *= 2)
    add_exchange(call, ranks, distance, list);
}

}  // namespace

void add_halving_doubling(const CollectiveCall& call, TransferList& list) {
  if (call.collective.op == CollectiveOp::reducescatter) return add_halving(call, call.members, list);
  if (call.collective.op == CollectiveOp::allgather) return add_doubling(call, call.members, list);
  // Ranks beyond a power of two hand their buffer to a neighbor first, and get the sum from it last.
  const std::size_t extra = call.members.size() - std::bit_floor(call.members.size());
  const auto pair_up = [&](std::size_t sender) {
    for (std::size_t pair = 0; pair < extra; ++pair)
      list.add_message(call.members[2 * pair + sender], call.members[2 * pair + 1 - sender], call.size);
    close_phase(call, Kernel::ring, list);
  };
  std::vector<GpuId> core;
  for (std::size_t rank = 0; rank < call.members.size(); ++rank) {
    if (rank >= 2 * extra || rank % 2 == 1) core.push_back(call.members[rank]);
  }
  pair_up(0);
  add_halving(call, core, list);
  add_doubling(call, core, list);
  pair_up(1);
}

}  // namespace closim::inline collectives
