// Collectives that are plain messages, all posted at once.
#pragma once

#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

void add_direct(const CollectiveCall& call, TransferList& list);

}  // namespace closim::inline collectives
