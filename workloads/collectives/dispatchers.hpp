// The all-to-alls that dispatch tokens to their experts, and that combine the results on the way back. The
// call's size is one copy of a rank's tokens, and the setting's routing says where they go.
//
// One flow stands for all of a rank's peers in an NVLink domain, so 64 ranks in hosts of 8 make 512 flows and
// not 4,032. It has the queue pairs of all those peers, so ECMP spreads it as it would spread them.
#pragma once

#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

// A copy of a token for each of its experts, as Megatron-Core's MoEAlltoAllTokenDispatcher sends over NCCL.
void add_copy_for_each_expert(const CollectiveCall& call, TransferList& list);

// A copy for each NVLink domain that holds any of its experts. It goes to the GPU in the sender's own place
// there, and NVLink passes a copy on to each GPU that wants one. On the way back, that GPU sums the results
// first.
void add_copy_for_each_domain(const CollectiveCall& call, TransferList& list);

// The same over several channels, as in DeepEP's csrc/kernels/legacy/internode.cu.
void add_deepep(const CollectiveCall& call, TransferList& list);

// A copy for each GPU that holds any of its experts, with a flow for every pair. It leaves the phase open.
void add_copy_for_each_gpu(const CollectiveCall& call, TransferList& list);

}  // namespace closim::inline collectives
