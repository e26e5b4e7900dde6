// Gives jobs their GPUs, and takes them back.
#pragma once

#include "workloads/placement/placement.hpp"

namespace closim::inline placement {

// Whether each `segment` consecutive GPUs share an NVLink domain.
bool keeps_segments(const Fabric& fabric, std::span<const GpuId> gpus, std::uint32_t segment);

class Allocator {
 public:
  Allocator(const Fabric& fabric, const GpuPools& pools);
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;

  // The GPU of each rank, in the first of the `segments` that there is room for. Throws an InputError if too
  // few are free.
  std::vector<GpuId> take(std::uint32_t ranks, const PlacementSpec& spec, std::uint64_t seed,
                          std::span<const std::uint32_t> segments = {});
  // They came from take(), for this profile of slices.
  void release(std::span<const GpuId> gpus, const std::string& slice);

 private:
  struct FreeGpus {
    std::vector<GpuId> gpus;                // host by host, with a host's free ones last and in order
    std::vector<std::span<GpuId>> by_host;  // those free ones
    std::map<std::uint32_t, std::uint32_t> first_host_with;  // at least so many; no earlier host has them
  };

  std::vector<std::uint32_t> choose_hosts(FreeGpus& free, std::uint32_t ranks, const PlacementSpec& spec,
                                          std::uint64_t seed, bool wants_all) const;
  // In the order that the job would take them. Without `wants_all`, it may stop once there are enough.
  std::vector<GpuId> list_free(std::uint32_t ranks, const PlacementSpec& spec, std::uint64_t seed,
                               bool wants_all);
  [[nodiscard]] bool prefers_whole_domains(const PlacementSpec& spec) const;

  const Fabric& fabric_;
  std::map<std::string, FreeGpus> free_;  // by profile
  bool left_gaps_ = false;                // segments have passed GPUs over
};

}  // namespace closim::inline placement
