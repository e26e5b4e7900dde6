#include "workloads/collectives/hierarchical.hpp"

#include "workloads/collectives/islands.hpp"
#include "workloads/collectives/kernels.hpp"
#include "workloads/collectives/ring.hpp"

namespace closim {

void add_hierarchical(const CollectiveCall& call, TransferList& list) {
  const CollectiveOp op = call.collective.op;
  const Islands islands(call);
  const auto inside = [&](CollectiveOp half) {
    for (std::uint32_t island = 0; island < islands.count(); ++island)
      add_ring_channel(call, half, islands.members(island), call.size, 0, list);
    close_phase(call, Kernel::ring, list);
  };
  if (op != CollectiveOp::allgather) inside(CollectiveOp::reducescatter);
  std::vector<GpuId> rail(islands.count());
  for (std::uint32_t channel = 0; channel < islands.channels(); ++channel) {
    for (std::uint32_t island = 0; island < islands.count(); ++island)
      rail[island] = islands.door(island, channel);
    add_ring_channel(call, op, rail, call.size.part(channel, islands.channels()), channel, list);
  }
  close_phase(call, Kernel::ring, list);
  if (op != CollectiveOp::reducescatter) inside(CollectiveOp::allgather);
}

}  // namespace closim
