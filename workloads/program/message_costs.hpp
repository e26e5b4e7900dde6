// The network as a collective library sees it.
#pragma once

#include "workloads/program/rate_limit.hpp"

namespace closim::inline program {

// NCCL_BUFFSIZE.
constexpr Bytes usual_nccl_buffer{4 << 20};

// NVLink as the transport delivers it.
struct ScaleUpCost {
  double efficiency = 1;
  Time latency;  // of one message
};

struct MessageCosts {
  ScaleUpCost scale_up = {};
  double goodput = 1;                          // the share of a link's rate that headers leave
  Time message = {};                           // in software and NICs
  Time path = {};                              // through one switch
  bool ideal = true;                           // nothing costs time but bytes on links
  bool sharp = false;                          // the fabric's switches may reduce
  bool nvls = true;                            // NVLink's may, where the GPU has that
  std::optional<std::uint32_t> channels = {};  // for each NIC, in place of NCCL's own count
  std::uint32_t queue_pairs = 1;               // of each channel, on each port
  Bytes nccl_buffer = usual_nccl_buffer;
  QueuePairLimits limits = {};
};

}  // namespace closim::inline program
