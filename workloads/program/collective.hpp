// Collective operations, and one call of one.
#pragma once

#include "topology/fabric/hardware.hpp"
#include "workloads/program/message_costs.hpp"
#include "workloads/program/token_routing.hpp"

namespace closim::inline program {

enum class CollectiveOp : std::uint8_t {
  allreduce,
  allgather,
  reducescatter,
  alltoall,
  broadcast,
  reduce,
  sendrecv,
  alltoallv,
  gather,
  scatter
};

const Names& collective_op_names();
inline std::string_view name_of(CollectiveOp op) {
  return collective_op_names()[static_cast<std::size_t>(op)];
}

// nccl-tests' factor from algorithm bandwidth to bus bandwidth.
double bus_factor(CollectiveOp op, std::uint32_t ranks);

// NCCL's ways of telling a receiver that data has come. With `none`, the data moves as plain messages.
enum class NcclProtocol : std::uint8_t { ll, ll128, simple, none, automatic };

const Names& nccl_protocol_names();
// Transport ideal gives protocols no costs, so there `automatic` stays unsettled and is reported as none.
inline std::string_view name_of(NcclProtocol protocol) {
  return nccl_protocol_names()[static_cast<std::size_t>(std::min(protocol, NcclProtocol::none))];
}

struct Collective {
  static constexpr std::uint8_t automatic = 0xFF;

  CollectiveOp op = CollectiveOp::allreduce;
  std::uint8_t algorithm = automatic;  // its row in the table
  NcclProtocol protocol = NcclProtocol::automatic;
  bool returning = false;     // an all-to-allv that brings back what the one before took out
  std::uint32_t repeats = 1;  // back-to-back calls that run as one
};

// What all of a job's collectives share.
struct CollectiveSetting {
  GpuSpec gpu = {};
  MessageCosts costs = {};
  TokenRouting routing = {};
  std::uint32_t nics_per_gpu = 1;
  std::uint32_t ports_per_nic = 1;
  bool arm_cpu = false;  // taken to be so in racks with one NVLink domain, which have NVIDIA's Grace or Vera
};

struct CollectiveCall {
  Collective collective;
  Bytes size;                      // of one call, as nccl-tests counts it
  std::span<const GpuId> members;  // the first is the root
  const Fabric& fabric;
  const CollectiveSetting& setting;
  // For an estimate. An algorithm in which all members send alike may then leave out the others' edges.
  bool first_member_only = false;
  std::span<const Bytes> sizes = {};  // by member, of an all-to-all in which they differ
};

}  // namespace closim::inline program
