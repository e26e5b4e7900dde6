// NCCL's parallel aggregated trees (PAT), for all-gather and reduce-scatter: a binomial tree for each rank's
// piece, so that a call takes log2 n steps where a ring takes n - 1. The source is PatAGAlgorithm in
// NCCL 2.30's src/include/collectives.h.

#include "workloads/collectives/algorithms.hpp"
#include "workloads/collectives/channels.hpp"
#include "workloads/collectives/planners.hpp"

namespace closim::inline collectives {
namespace {

// A larger communicator has its far steps taken as one, from this distance on.
constexpr std::uint32_t most_ranks_step_by_step = 64;
constexpr std::uint32_t least_far_distance = 4;

// The far steps carry a half, a quarter and so on of their bytes, at distances that double. So half of the
// ranks send all of theirs over the first of those distances, a quarter over the next, and so on: a rank's
// lowest bit decides. Each moves within the ranks of its own kind, so each rank also receives once.
std::uint32_t far_peer(std::uint32_t rank, std::uint32_t ranks, bool backward) {
  // Its multiples are too few to divide further.
  const std::uint32_t last_bit = std::bit_floor(ranks / (2 * least_far_distance));
  const bool is_last = rank % last_bit == 0;
  const std::uint32_t bit = is_last ? last_bit : 1U << static_cast<unsigned>(std::countr_zero(rank));
  const std::uint32_t first = is_last ? 0 : bit;
  const std::uint32_t spacing = is_last ? bit : 2 * bit;
  const std::uint32_t count = divide_up(ranks - first, spacing);
  const std::uint32_t places = least_far_distance * bit / spacing;
  return first + (rank / spacing + (backward ? count - places : places)) % count * spacing;
}

}  // namespace

// In an all-gather, the piece from s ranks ahead arrives over the distance of the lowest bit of s. So the
// farthest peer comes first and sends one piece, and the nearest comes last and sends half of them. A
// reduce-scatter is the same backward.
void add_pat(const CollectiveCall& call, TransferList& list) {
  const std::uint32_t ranks = size32(call.members);
  CLOSIM_ASSERT(ranks >= 2);
  const bool gathers = call.collective.op == CollectiveOp::allgather;
  const auto steps = static_cast<std::uint8_t>(std::bit_width(ranks - 1));
  NvlinkGroups groups(call);
  const std::uint8_t channels = Channels(call, groups, Graph::tree).on_each_nic(0);
  // Between sites, each channel's own window counts.
  const bool merges = ranks > most_ranks_step_by_step && !spans_sites(call.fabric, call.members);
  const auto stages = static_cast<std::uint8_t>(merges ? std::bit_width(least_far_distance) : steps);
  for (std::uint8_t stage = 0; stage < stages; ++stage) {
    const std::uint32_t distance = 1U << (gathers ? stages - 1U - stage : stage);
    const bool is_far = merges && distance == least_far_distance;
    const std::int64_t pieces = is_far ? (ranks - 1) / distance : (ranks - 1 + distance) / (2 * distance);
    // The lighter steps then make fewer flows, none larger than one of the nearest peer's.
    const auto flows =
        static_cast<std::uint8_t>(merges && distance > 1 ? divide_up<std::uint32_t>(channels, 2) : channels);
    const Bytes rest{call.size.value % ranks * pieces};
    for (std::uint32_t rank = 0; rank < (call.first_member_only ? 1 : ranks); ++rank) {
      const std::uint32_t peer =
          is_far ? far_peer(rank, ranks, gathers) : (rank + (gathers ? ranks - distance : distance)) % ranks;
      list.edges.push_back({.source = call.members[rank],
                            .destination = call.members[peer],
                            .bytes = call.size / ranks * pieces + rest.part(rank, ranks),
                            .leaves = stage,
                            .enters = static_cast<std::uint8_t>(stage + 1),
                            .channels = flows});
    }
  }
  Transfer transfer = tree_transfer(call, steps, groups.count() > 1 ? steps : 0, call.size / ranks);
  // One channel serves all steps, so a slice of each other step comes on top of the largest. Each socket
  // keeps its share of the thread.
  transfer.paced = call.setting.costs.limits.uses_sockets();
  const std::uint32_t largest = ranks / 2;
  if (transfer.fill > 0 && !transfer.paced)
    transfer.fill = static_cast<float>(ranks - 1 - largest) / static_cast<float>(largest * transfer.slices);
  list.close_transfer(transfer);
  close_phase(call, Kernel::pat, list);
}

}  // namespace closim::inline collectives
