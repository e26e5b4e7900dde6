// The change to a scenario after which no group of ranks straddles racks. A warning advises it, the diagnosis
// measures a straddling job against it, and --what-if offers it.
#pragma once

#include "sim/run/run_spec.hpp"

namespace closim::inline run {

struct RackAlignment {
  // The GPUs that it leaves idle may call for a larger fabric, of this many racks.
  std::optional<std::uint32_t> racks = {};
  std::vector<std::string> settings = {};  // as --set takes them
  RunSpec jobs = {};                       // as those leave them
};

// Whether the job's expert groups, tensor groups or communicators lie on more racks than they need.
bool straddles_racks(const Fabric& fabric, const JobSpec& job, std::span<const GpuId> gpus);

// Nothing if no group straddles racks, or if the fabric is too small and cannot grow.
std::optional<RackAlignment> align_with_racks(const Cluster& cluster, const RunSpec& spec,
                                              const IdVector<JobId, std::vector<GpuId>>& gpus);

void warn_of_straddling(const Cluster& cluster, const RunSpec& spec,
                        const IdVector<JobId, std::vector<GpuId>>& gpus, Warnings& warnings);

}  // namespace closim::inline run
