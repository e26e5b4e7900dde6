// A job's `placement`: which GPUs it may have.
#pragma once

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

}  // namespace closim::inline placement
