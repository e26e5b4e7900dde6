// Algorithms in which switches reduce or copy the data.
#pragma once

#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

// NVLink SHARP inside each domain, and the double binary tree between domains.
void add_nvls(const CollectiveCall& call, TransferList& list);

// The fabric's switches reduce along each rail, so a NIC sends its share once and receives it once.
void add_sharp(const CollectiveCall& call, TransferList& list);

// The fabric's switches copy along each rail, and a chain passes the data through each domain.
void add_multicast(const CollectiveCall& call, TransferList& list);

}  // namespace closim::inline collectives
