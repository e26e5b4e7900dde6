// What a transport's senders lose while they recover from congestion or from a fault.
#pragma once

#include "sim/flow/request.hpp"

namespace closim::flow {

// For a request that has been sent.
Time lost_to_rate_cuts(const Request& request, const FlowNetwork& network);

// For a request that has routes again at `now`. RDMA's timeouts are short beside any rerouting, and are left
// out.
Time wait_for_timeout(const Request& request, const FlowNetwork& network, Time now);

}  // namespace closim::flow
