// Groups the hosts and GPUs that have the same MIG layout, for reports.
#pragma once

#include "workloads/mig/mig_plan.hpp"

namespace closim::inline mig {

struct MigGroup {
  std::vector<std::uint32_t> hosts;
  std::vector<std::uint32_t> gpus;  // of each of them
  MigLayout layout;
  // Instances added (above 0) or removed (below 0) on each of these GPUs since the old plan, by profile.
  std::map<std::string, std::int64_t> changes = {};
};

// Groups with the same hosts are adjacent. Both plans must be for the same kind of host.
std::vector<MigGroup> group_gpus(const MigPlan& plan, const MigPlan& old);

}  // namespace closim::inline mig
