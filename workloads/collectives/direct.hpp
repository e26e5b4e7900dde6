// Collectives that are plain messages, all posted at once: all-to-all, and each rank sending to the next.
#pragma once

#include "workloads/collectives/algorithms.hpp"

namespace closim {

bool direct_supports(CollectiveOp op);
void add_direct_transfers(const CollectiveCall& call, TransferList& list);

}  // namespace closim
