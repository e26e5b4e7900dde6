#include "workloads/collectives/hierarchical.hpp"

#include "workloads/collectives/kernels.hpp"
#include "workloads/collectives/ring.hpp"

namespace closim::inline collectives {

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
    add_ring_apart(call, rail, call.size.part(channel, groups.nic_rank_count()), channel, list);
  }
  close_phase(call, Kernel::ring, list);
  if (op != CollectiveOp::reducescatter) inside(CollectiveOp::allgather);
}

}  // namespace closim::inline collectives
