// NCCL over TCP. Each GPU of a communicator has one proxy thread, which sends and receives on all of its
// sockets (src/proxy.cc and src/transport/net_socket.cc). network.queue_pairs gives it more, as
// NCCL_SOCKET_NTHREADS does.
#pragma once

#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

// The pace at which the phase's largest edge ends when its busiest GPU's threads do. 0 over RDMA.
double socket_seconds_per_byte(const CollectiveCall& call, const Phase& phase);

// The same for a GPU that only sends.
double socket_seconds_per_byte(const MessageCosts& costs);

}  // namespace closim::inline collectives
