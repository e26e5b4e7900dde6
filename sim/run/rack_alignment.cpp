#include "sim/run/rack_alignment.hpp"

#include <algorithm>

#include "workloads/jobs/straddling.hpp"

namespace closim {
namespace {

// Packs the jobs into as many racks as they take, as Placer does, and counts the hosts up to the last in use.
std::uint32_t hosts_needed(const RunSpec& spec, const HostSpec& host) {
  const std::uint32_t rack = host.gpus * host.per_domain;
  std::vector<std::uint32_t> used;  // GPUs, by rack
  for (const JobSpec& job : spec.jobs) {
    const PlacementSpec& placement = job.placement;
    const std::uint32_t share =
        std::min(placement.gpus_per_domain.value_or(placement.gpus_per_host * host.per_domain), job.ranks());
    std::uint32_t left = placement.slice.empty() ? job.ranks() : 0;
    for (std::size_t index = 0; left > 0; ++index) {
      if (index == used.size()) used.push_back(0);
      const std::uint32_t room = rack - used[index];
      if (placement.gpus_per_domain && room < share) continue;
      const std::uint32_t taken = std::min({left, share, room});
      used[index] += taken;
      left -= taken;
    }
  }
  return (size32(used) - 1) * host.per_domain + divide_up(used.back(), host.gpus);
}

}  // namespace

void RackAlignment::change_jobs(RunSpec& spec) const {
  for (const auto& [job, count] : gpus_per_domain) spec.jobs[job].placement.gpus_per_domain = count;
}

void RackAlignment::change_fabric(FabricSpec& fabric) const {
  if (racks) fabric.hosts = *racks * fabric.host.per_domain;
}

std::optional<RackAlignment> align_with_racks(const ClusterSpec& cluster, const RunSpec& spec) {
  const HostSpec& host = cluster.fabric.host;
  if (cluster.fabric.lists_sites) return std::nullopt;
  RackAlignment alignment;
  for (std::size_t job = 0; job < spec.jobs.size(); ++job) {
    if (const auto count = aligned_gpus_per_domain(spec.jobs[job], host))
      alignment.gpus_per_domain[job] = *count;
  }
  if (alignment.gpus_per_domain.empty()) return std::nullopt;
  RunSpec aligned = spec;
  alignment.change_jobs(aligned);
  const std::uint32_t hosts = hosts_needed(aligned, host);
  if (hosts <= host.per_domain) return std::nullopt;
  if (hosts <= cluster.fabric.hosts) return alignment;
  if (cluster.fabric.inventory) return std::nullopt;
  alignment.racks = divide_up(hosts, host.per_domain);
  return alignment;
}

}  // namespace closim
