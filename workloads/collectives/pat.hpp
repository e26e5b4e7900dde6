// NCCL's parallel aggregated trees (PAT), for all-gather and reduce-scatter: a binomial tree for each rank's
// piece, so that a call takes log2 n steps where a ring takes n - 1. The source is PatAGAlgorithm in
// NCCL 2.30's src/include/collectives.h.
#pragma once

#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

void add_pat(const CollectiveCall& call, TransferList& list);

}  // namespace closim::inline collectives
