// What a transport adds to a message: header bytes and time. docs/models.md gives the sources.
#pragma once

#include <algorithm>

#include "sim/network_spec.hpp"
#include "workloads/job_context.hpp"

namespace closim {

struct Transport {
  Bytes payload;      // of a full packet
  Bytes overhead;     // of each packet
  Time message_cost;  // in software and in the NICs at both ends
  bool wire_delays = false;
  ScaleUpCost scale_up;

  [[nodiscard]] Bytes wire_bytes(Bytes message) const {
    if (overhead == Bytes{}) return message;
    return message + overhead * std::max<std::int64_t>(divide_up(message.value, payload.value), 1);
  }
};

Transport make_transport(const NetworkSpec& network, const GpuSpec& gpu);

}  // namespace closim
