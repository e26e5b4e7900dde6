// What a job may know about where it runs when it writes its programs.
#pragma once

#include "workloads/program/collective.hpp"

namespace closim::inline program {

struct JobContext {
  const Fabric& fabric;
  const HostSpec& host;
  std::span<const GpuId> gpus;  // by rank
  MessageCosts costs;
  std::uint64_t seed;
  Warnings& warnings;
  bool tunes = true;  // if not, its collectives' algorithms stay open, and it cannot run

  // Whether each `size` ranks that lie `stride` apart share an NVLink domain.
  [[nodiscard]] bool runs_stay_on_nvlink(std::uint32_t size, std::uint32_t stride = 1) const {
    for (std::uint32_t rank = 0; rank < gpus.size(); ++rank) {
      if (fabric.gpus()[gpus[rank]].domain !=
          fabric.gpus()[gpus[rank - rank / stride % size * stride]].domain)
        return false;
    }
    return true;
  }
  [[nodiscard]] CollectiveSetting setting() const {
    return {.gpu = host.gpu,
            .costs = costs,
            .nics_per_gpu = divide_up(host.nics, host.gpus),
            .ports_per_nic = host.ports_per_nic,
            .arm_cpu = host.per_domain > 1};
  }
};

}  // namespace closim::inline program
