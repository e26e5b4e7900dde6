// The algorithms of the table in algorithms.cpp. Each adds the phases of a call of two members or more.
#pragma once

#include "workloads/collectives/kernels.hpp"

namespace closim::inline collectives {

// An edge of a ring or a tree, which stays on its channel's rail.
inline Edge rail_edge(GpuId source, GpuId destination, Bytes bytes, std::uint32_t channel,
                      std::uint8_t leaves = 0, std::uint8_t enters = 0) {
  return {source, destination, bytes, static_cast<std::uint16_t>(channel), Exit::on_rail, leaves, enters};
}

// ring.cpp
void add_ring(const CollectiveCall& call, TransferList& list);
// The same, with the phase left open. Returns the kernel to close it with.
Kernel add_rings(const CollectiveCall& call, TransferList& list);
// The call's operation on `share`, in a communicator of only these members, one in each NVLink domain.
void add_ring_between_domains(const CollectiveCall& call, std::span<const GpuId> members, Bytes share,
                              std::uint32_t channel, TransferList& list);
// Rings in turn: a reduce-scatter inside each NVLink domain, the operation along each rail, and an all-gather
// inside.
void add_hierarchical(const CollectiveCall& call, TransferList& list);

// Each is in the file of its name.
void add_direct(const CollectiveCall& call, TransferList& list);
void add_halving_doubling(const CollectiveCall& call, TransferList& list);
void add_pat(const CollectiveCall& call, TransferList& list);

// tree.cpp
void add_tree(const CollectiveCall& call, TransferList& list);
// NVLink SHARP inside each domain, and the double binary tree between domains.
void add_nvls(const CollectiveCall& call, TransferList& list);
// The fabric's switches reduce along each rail, so a NIC sends its share once and receives it once.
void add_sharp(const CollectiveCall& call, TransferList& list);
// The fabric's switches copy along each rail, and a chain passes the data through each domain.
void add_multicast(const CollectiveCall& call, TransferList& list);

// rooted.cpp
// The root sends to one rank after another.
void add_linear(const CollectiveCall& call, TransferList& list);
// In each round, every rank that has the data sends it to one that does not.
void add_binomial(const CollectiveCall& call, TransferList& list);

// dispatchers.cpp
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
