// Recursive halving and doubling, as MPI libraries run them (Thakur, Rabenseifner and Gropp, 2005).
#pragma once

#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

void add_halving_doubling(const CollectiveCall& call, TransferList& list);

}  // namespace closim::inline collectives
