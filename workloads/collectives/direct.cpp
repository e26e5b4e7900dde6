// Collectives that are plain messages, all posted at once.
#include "workloads/collectives/channels.hpp"
#include "workloads/collectives/planners.hpp"

namespace closim::inline collectives {
namespace {

void add_pairs(const CollectiveCall& call, TransferList& list) {
  const std::uint32_t ranks = size32(call.members);
  CLOSIM_ASSERT(call.sizes.empty() || call.sizes.size() >= ranks);
  for (std::uint32_t source = 0; source < ranks; ++source) {
    const Bytes size = call.sizes.empty() ? call.size : call.sizes[source];
    for (std::uint32_t distance = 1; distance < ranks; ++distance) {
      const std::uint32_t peer = (source + distance) % ranks;
      // Cutting by distance gives every rank the same bytes to send and to receive when the size does not
      // divide.
      list.add_message(call.members[source], call.members[peer], size.part(distance - 1, ranks));
    }
  }
}

}  // namespace

void add_direct(const CollectiveCall& call, TransferList& list) {
  const std::span<const GpuId> members = call.members;
  const std::uint32_t ranks = size32(members);
  switch (call.collective.op) {
    case CollectiveOp::sendrecv:
      for (std::uint32_t rank = 0; rank < ranks; ++rank)
        list.add_message(members[rank], members[(rank + 1) % ranks], call.size);
      break;
    case CollectiveOp::gather:
      for (std::uint32_t rank = 1; rank < ranks; ++rank)
        list.add_message(members[rank], members[0], call.size.part(rank, ranks));
      break;
    case CollectiveOp::scatter:
      for (std::uint32_t rank = 1; rank < ranks; ++rank)
        list.add_message(members[0], members[rank], call.size.part(rank, ranks));
      break;
    case CollectiveOp::alltoallv: add_copy_for_each_gpu(call, list); break;
    default: add_pairs(call, list);
  }
  const NvlinkGroups groups(call);
  const PeerChannels channels = peer_channels(call, groups);
  for (Edge& edge : list.edges) edge.channels = channels.on_each_nic(edge.bytes);
  const std::uint32_t peers = call.collective.op == CollectiveOp::sendrecv ? 1 : ranks - groups.largest();
  close_phase(call, Kernel::point_to_point, list, 1,
              channels_limit_sends(call, channels, peers) ? channels.rate : 0);
}

}  // namespace closim::inline collectives
