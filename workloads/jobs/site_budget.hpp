// Counts the GPUs that are still free in each site, while jobs that state no size are given theirs.
#pragma once

#include "workloads/placement/placement.hpp"

namespace closim::inline jobs {

class SiteBudget {
 public:
  explicit SiteBudget(std::span<const SiteHosts> sites);

  // Of the `free` in the whole fabric, those that the job may take.
  [[nodiscard]] std::uint32_t free_for(const PlacementSpec& placement, std::uint32_t free) const {
    return placement.site && placement.slice.empty() ? std::min(free, free_[placement.site->value]) : free;
  }
  // Where `gpus` would come from, in the order of the sites. A fabric with no sites, or a job that is held to
  // one, gives one number.
  [[nodiscard]] std::vector<std::uint32_t> offer(const PlacementSpec& placement, std::uint32_t gpus) const;
  void take(const PlacementSpec& placement, std::uint32_t ranks);
  // What the job may land on, as slowest_host() gives it.
  [[nodiscard]] HostSpec host_for(const PlacementSpec& placement) const;

 private:
  [[nodiscard]] std::uint32_t room(const PlacementSpec& placement, std::size_t site) const;

  std::span<const SiteHosts> sites_;
  std::vector<std::uint32_t> free_;
};

}  // namespace closim::inline jobs
