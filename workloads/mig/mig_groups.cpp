#include "workloads/mig/mig_groups.hpp"

namespace closim::inline mig {

std::vector<MigGroup> group_gpus(const MigPlan& plan, const MigPlan& old) {
  using Change = std::pair<const MigLayout*, const MigLayout*>;
  std::map<std::vector<Change>, std::vector<std::uint32_t>> hosts_by_changes;
  std::vector<Change> changes(plan.gpus_per_host);
  for (std::uint32_t host = 0;
       host * plan.gpus_per_host < std::max(plan.layout_of.size(), old.layout_of.size()); ++host) {
    for (std::uint32_t gpu = 0; gpu < plan.gpus_per_host; ++gpu) {
      const GpuId id{host * plan.gpus_per_host + gpu};
      changes[gpu] = {&plan.layout(id), &old.layout(id)};
    }
    hosts_by_changes[changes].push_back(host);
  }
  std::vector<MigGroup> groups;
  for (const auto& [by_gpu, hosts] : hosts_by_changes) {
    std::map<Change, std::vector<std::uint32_t>> gpus_by_change;
    for (std::uint32_t gpu = 0; gpu < plan.gpus_per_host; ++gpu) gpus_by_change[by_gpu[gpu]].push_back(gpu);
    for (const auto& [change, gpus] : gpus_by_change) {
      MigGroup& group = groups.emplace_back(MigGroup{hosts, gpus, *change.first});
      for (const auto& [name, count] : plan.counts(*change.first)) group.changes[name] += count;
      for (const auto& [name, count] : old.counts(*change.second)) group.changes[name] -= count;
      std::erase_if(group.changes, [](const auto& entry) { return entry.second == 0; });
    }
  }
  std::ranges::sort(groups, {},
                    [](const MigGroup& group) { return std::pair(group.hosts.front(), group.gpus.front()); });
  return groups;
}

}  // namespace closim::inline mig
