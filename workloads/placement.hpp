// Gives each job's ranks their GPUs.
#pragma once

#include <vector>

#include "base/section.hpp"
#include "topology/fabric.hpp"

namespace closim {

enum class Strategy : std::uint8_t { packed, random, fragmented };

struct PlacementSpec {
  Strategy strategy = Strategy::packed;
  std::uint32_t gpus_per_host = 1;
  Location where;
  std::uint32_t fragment = 1;  // hosts that stay together in a shuffle
};

const Schema& placement_schema();
PlacementSpec read_placement(Section placement, std::uint32_t host_gpus);

// Hands out GPUs job by job.
class Placer {
 public:
  explicit Placer(const Fabric& fabric) : fabric_(fabric), taken_(fabric.hosts().size()) {}

  // The GPU of each rank. Throws an InputError if too few are free.
  std::vector<GpuId> place(std::uint32_t ranks, const PlacementSpec& spec, std::uint64_t seed);

 private:
  const Fabric& fabric_;
  IdVector<HostId, std::uint32_t> taken_;
};

}  // namespace closim
