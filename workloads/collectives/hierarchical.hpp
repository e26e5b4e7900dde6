// Rings in turn: a reduce-scatter inside each NVLink domain, the operation along each rail, and an all-gather
// inside.
#pragma once

#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

void add_hierarchical(const CollectiveCall& call, TransferList& list);

}  // namespace closim::inline collectives
