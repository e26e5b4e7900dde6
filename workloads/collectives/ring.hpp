// Pipelined rings, one for each NIC, as NCCL builds them.
#pragma once

#include <span>

#include "workloads/collectives/kernels.hpp"
#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

void add_ring(const CollectiveCall& call, TransferList& list);
// The same, with the phase left open. Returns the kernel to close it with.
Kernel add_rings(const CollectiveCall& call, TransferList& list);

// The call's operation on `share`, in a communicator of only these members, one in each NVLink domain.
void add_ring_apart(const CollectiveCall& call, std::span<const GpuId> members, Bytes share,
                    std::uint32_t channel, TransferList& list);

// One ring through `order`, for an all-reduce, all-gather or reduce-scatter of `share`. It stands for
// `channels` of NCCL's that take the same way.
void add_ring_channel(const CollectiveCall& call, CollectiveOp op, std::span<const GpuId> order, Bytes share,
                      std::uint32_t channel, std::uint8_t channels, TransferList& list);

}  // namespace closim::inline collectives
