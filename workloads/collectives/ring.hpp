// Pipelined rings, with a channel for each NIC, as NCCL builds them.
#pragma once

#include "workloads/collectives/algorithms.hpp"

namespace closim {

bool ring_supports(CollectiveOp op);
void add_ring_transfers(const CollectiveCall& call, TransferList& list);

}  // namespace closim
