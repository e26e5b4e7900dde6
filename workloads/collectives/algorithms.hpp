// Collective operations, and the table of algorithms that turn one into transfers.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/text.hpp"
#include "workloads/transfer.hpp"

namespace closim {

enum class CollectiveOp : std::uint8_t {
  allreduce,
  allgather,
  reducescatter,
  alltoall,
  broadcast,
  reduce,
  sendrecv
};

const Names& collective_op_names();

// nccl-tests' factor from algorithm bandwidth to bus bandwidth.
double bus_factor(CollectiveOp op, std::uint32_t ranks);

struct Collective {
  CollectiveOp op = CollectiveOp::allreduce;
  std::uint8_t algorithm = 0;  // its row in the table
  std::uint16_t repeats = 1;   // back-to-back calls that run as one
};

struct CollectiveCall {
  Collective collective;
  Bytes size;                      // of one call, as nccl-tests counts it
  std::span<const GpuId> members;  // at least two; the first is the root
  const Fabric& fabric;
};

struct Algorithm {
  std::string_view name;
  bool (*supports)(CollectiveOp);
  void (*add_transfers)(const CollectiveCall&, TransferList&);
};

std::span<const Algorithm> algorithms();

// With the algorithm that `auto` picks.
Collective default_collective(CollectiveOp op, std::uint32_t repeats = 1);

}  // namespace closim
