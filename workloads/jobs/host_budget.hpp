// Counts the GPUs that are still free to a job that cannot take just any: one that names its hosts, or takes
// `gpus_per_domain` of each NVLink domain.
#pragma once

#include <unordered_map>

#include "workloads/placement/placement.hpp"

namespace closim::inline jobs {

class HostBudget {
 public:
  // `gpus` are the whole ones that jobs may have.
  HostBudget(std::span<const SiteHosts> sites, std::uint32_t gpus);

  // The job's equal share with so many that are like it. There is no limit for a job that can take any.
  [[nodiscard]] std::uint32_t offer(const PlacementSpec& placement, std::uint32_t sharers) const;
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

  std::span<const SiteHosts> sites_;
  std::uint32_t domain_ = 1;
  std::uint32_t all_;
  std::uint32_t left_;
  std::unordered_map<std::uint32_t, std::uint32_t> taken_;  // by host
};

}  // namespace closim::inline jobs
