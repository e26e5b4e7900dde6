// What a job may know about where it runs when it writes its programs.
#pragma once

#include <span>

#include "base/diagnostics.hpp"
#include "topology/fabric.hpp"
#include "topology/hardware.hpp"

namespace closim {

// NVLink as the transport delivers it.
struct ScaleUpCost {
  double efficiency = 1;
  Time latency;  // of one message
};

struct JobContext {
  const Fabric& fabric;
  const HostSpec& host;
  std::span<const GpuId> gpus;  // by rank
  ScaleUpCost scale_up;
  std::uint64_t seed;
  Warnings& warnings;
};

}  // namespace closim
