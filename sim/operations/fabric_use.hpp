// What the jobs use of the fabric before anything fails.
#pragma once

#include "sim/run/run.hpp"

namespace closim::inline operations {

// The ranks that one job has on one host, its *home*. A spare may stand in for that host.
struct JobHost {
  JobId job;
  HostId home;
  std::vector<std::uint32_t> ranks = {};
};
using JobHostId = Id<struct JobHostTag>;

struct FabricUse {
  static constexpr int no_fabric = -1;

  // Knows only where the jobs are.
  FabricUse(const Fabric& fabric, std::span<const PlacedJob> jobs);
  // The pass must have kept its link loads.
  explicit FabricUse(const RunRecord& pass);

  IdVector<JobId, std::vector<GpuId>> gpus;  // by rank
  IdVector<JobId, Time> times;
  // The highest tier of switches that its traffic may reach: 0 for the leaves, or no_fabric if NVLink carries
  // it all.
  IdVector<JobId, int> top_tier;
  IdVector<JobHostId, JobHost> job_hosts;
  IdVector<HostId, std::vector<JobHostId>> on_host;
  std::vector<bool> loaded;  // by cable: whether it carries any bytes
  std::uint64_t flows = 0;
};

}  // namespace closim::inline operations
