// Counts the GPUs that are still free while jobs are read, so that those that state no size can be given one.
// The fabric is not built yet, so which GPUs they get is for the Allocator.
#pragma once

#include "workloads/placement/placement.hpp"

namespace closim::inline jobs {

// What a job may land on, as slowest_host() gives it.
HostSpec host_for(std::span<const SiteHosts> sites, const PlacementSpec& placement);

class GpuBudget {
 public:
  GpuBudget(std::span<const SiteHosts> sites, const MigPlan& mig, std::uint32_t spare_hosts);

  // Whole GPUs, or the slices of one profile.
  [[nodiscard]] std::uint32_t free(const std::string& slice) const { return free_.at(slice); }
  [[nodiscard]] bool is_spent_for(const PlacementSpec& placement) const {
    return free(placement.slice) == 0 || offer_of_hosts(placement, 1) == 0 ||
           (placement.site && free_by_site_[placement.site->value] == 0);
  }
  // The job's equal share with so many that are like it, in the order of the sites. A fabric with no sites,
  // or a job that is held to one, gives one number.
  [[nodiscard]] std::vector<std::uint32_t> offer(const PlacementSpec& placement, std::uint32_t sharers) const;
  void take(const PlacementSpec& placement, std::uint32_t ranks);

 private:
  using Share = std::vector<std::pair<std::uint32_t, std::uint32_t>>;  // hosts, and the GPUs of each

  // What each domain can still give the job. Unless the domains are alike, they must be counted host by host.
  [[nodiscard]] std::vector<Share> shares(const PlacementSpec& placement) const;
  // A job with `gpus_per_domain` also uses up the GPUs that it leaves idle, as no job like it can have them.
  // In a rack of 72, a share of 64 costs 72 and a share of 32 costs 36.
  [[nodiscard]] std::uint32_t cost(std::uint32_t per_domain) const {
    return domain_ / (domain_ / per_domain);
  }

  // The limit on a job that names its hosts, or takes `gpus_per_domain` of each NVLink domain.
  [[nodiscard]] std::uint32_t offer_of_hosts(const PlacementSpec& placement, std::uint32_t sharers) const;
  [[nodiscard]] std::uint32_t room(const PlacementSpec& placement, std::size_t site) const;

  std::span<const SiteHosts> sites_;
  std::map<std::string, std::uint32_t> free_;
  std::vector<std::uint32_t> free_by_site_;
  std::uint32_t free_hosts_ = 0;
  std::uint32_t spare_gpus_;
  std::uint32_t domain_ = 1;  // the GPUs of the largest
  // Whole GPUs but the spares, and those of them that are neither taken nor left idle.
  std::uint32_t all_;
  std::uint32_t left_;
  std::unordered_map<std::uint32_t, std::uint32_t> taken_;  // by host
};

}  // namespace closim::inline jobs
