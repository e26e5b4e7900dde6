// Gives each job's ranks their GPUs.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/section.hpp"
#include "topology/fabric/site_hosts.hpp"
#include "workloads/mig/mig_plan.hpp"
#include "workloads/program/segments.hpp"

namespace closim::inline placement {

enum class Strategy : std::uint8_t { packed, random, fragmented };

struct PlacementSpec {
  Strategy strategy = Strategy::packed;
  std::uint32_t gpus_per_host = 1;
  Location where;
  std::uint32_t fragment = 1;  // hosts that stay together in a shuffle
  std::string slice = {};      // the MIG profile of each rank, or empty for whole GPUs
  // The most GPUs that the job takes in one NVLink domain, such as 64 of an NVL72 rack's 72.
  std::optional<std::uint32_t> gpus_per_domain = {};
  std::optional<SiteId> site = {};
  std::uint32_t together = 1;  // each so many ranks, such as a replica's, stay in one site if they can
  std::vector<std::uint32_t> hosts = {};      // the only ones that it may take, in order; empty for any
  std::filesystem::path hosts_file = {};      // that named them
  NvlinkDomain domain = {};                   // a whole one, as the job uses it
  bool short_domains = false;                 // it is on a real fabric where some are short of hosts
  std::optional<std::uint32_t> segment = {};  // in place of those that its groups call for

  // Whether its groups decide its segments.
  [[nodiscard]] bool chooses_segments() const { return !segment && !gpus_per_domain && slice.empty(); }

  [[nodiscard]] bool allows(std::uint32_t host) const {
    return hosts.empty() || std::ranges::binary_search(hosts, host);
  }
};

const Schema& placement_schema();
PlacementSpec read_placement(Section placement, std::span<const SiteHosts> sites, const MigPlan& mig,
                             Warnings& warnings);

// Whether each `segment` consecutive GPUs share an NVLink domain.
bool keeps_segments(const Fabric& fabric, std::span<const GpuId> gpus, std::uint32_t segment);

// Hands out GPUs job by job.
class Placer {
 public:
  Placer(const Fabric& fabric, const GpuPools& pools);

  // The GPU of each rank, in the first of the `segments` that there is room for. Throws an InputError if too
  // few are free.
  std::vector<GpuId> place(std::uint32_t ranks, const PlacementSpec& spec, std::uint64_t seed,
                           std::span<const std::uint32_t> segments = {});

 private:
  struct FreeGpus {
    std::vector<std::span<const GpuId>> by_host;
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
