// Broadcasts made of whole messages. A reduce is the same, backward.
#pragma once

#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

// The root sends to one rank after another.
void add_linear(const CollectiveCall& call, TransferList& list);

// In each round, every rank that has the data sends it to one that does not.
void add_binomial(const CollectiveCall& call, TransferList& list);

}  // namespace closim::inline collectives
