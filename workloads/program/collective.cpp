#include "workloads/program/collective.hpp"

namespace closim::inline program {

const Names& collective_op_names() {
  static const Names names = {"allreduce", "allgather", "reducescatter", "alltoall", "broadcast",
                              "reduce",    "sendrecv",  "alltoallv",     "gather",   "scatter"};
  return names;
}

const Names& nccl_protocol_names() {
  static const Names names = {"ll", "ll128", "simple", "none", "auto"};
  return names;
}

double bus_factor(CollectiveOp op, std::uint32_t ranks) {
  const double others = (ranks - 1.0) / ranks;
  switch (op) {
    case CollectiveOp::allreduce: return 2 * others;
    case CollectiveOp::broadcast:
    case CollectiveOp::reduce:
    case CollectiveOp::sendrecv: return 1;
    default: return others;
  }
}

}  // namespace closim::inline program
