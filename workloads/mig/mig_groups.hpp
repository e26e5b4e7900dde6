// Sums up MIG plans by the hosts and GPUs that are sliced alike.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "workloads/mig/mig_plan.hpp"

namespace closim {

struct MigGroup {
  std::vector<std::uint32_t> hosts;
  std::vector<std::uint32_t> gpus;  // of each of them
  MigLayout layout;
  // On each of these GPUs, by profile: above 0 for slices added since the old plan, and below for those
  // removed.
  std::map<std::string, std::int64_t> changes;
};

// Groups with the same hosts are neighbors. The plans are of hosts with the same GPUs.
std::vector<MigGroup> group_gpus(const MigPlan& plan, const MigPlan& old);

}  // namespace closim
