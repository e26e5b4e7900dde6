#include "workloads/collectives/direct.hpp"

namespace closim {

bool direct_supports(CollectiveOp op) { return op == CollectiveOp::alltoall || op == CollectiveOp::sendrecv; }

void add_direct_transfers(const CollectiveCall& call, TransferList& list) {
  const std::uint32_t ranks = size32(call.members);
  const bool to_all = call.collective.op == CollectiveOp::alltoall;
  for (std::uint32_t source = 0; source < ranks; ++source) {
    for (std::uint32_t distance = 1; distance < (to_all ? ranks : 2); ++distance) {
      // Cutting by distance gives every rank the same bytes to send and to receive when the size does not
      // divide.
      const Bytes bytes = to_all ? call.size.part(distance - 1, ranks) : call.size;
      list.add_message(call.members[source], call.members[(source + distance) % ranks],
                       bytes * call.collective.repeats, call.collective.repeats);
    }
  }
}

}  // namespace closim
