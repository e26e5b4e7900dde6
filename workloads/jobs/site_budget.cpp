#include "workloads/jobs/site_budget.hpp"

#include <algorithm>

namespace closim::inline jobs {

SiteBudget::SiteBudget(std::span<const SiteHosts> sites) : sites_(sites) {
  std::ranges::transform(sites, std::back_inserter(free_), &SiteHosts::gpus);
}

std::uint32_t SiteBudget::room(const PlacementSpec& placement, std::size_t site) const {
  if (placement.site && placement.site->value != site) return 0;
  const HostSpec& host = sites_[site].host;
  const std::uint32_t count = sites_[site].count;
  const std::uint32_t in_host = std::min(placement.gpus_per_host, host.gpus);
  const std::uint32_t in_domain =
      std::min(placement.gpus_per_domain.value_or(~0U), in_host * host.per_domain);
  const std::uint32_t in_last = count % host.per_domain * in_host;
  return std::min(free_[site], count / host.per_domain * in_domain + std::min(in_last, in_domain));
}

std::vector<std::uint32_t> SiteBudget::offer(const PlacementSpec& placement, std::uint32_t gpus) const {
  if (sites_.size() == 1 || !placement.slice.empty()) return {gpus};
  if (placement.site) return {std::clamp(room(placement, placement.site->value), 1U, gpus)};
  std::vector<std::uint32_t> offered;
  for (std::size_t site = 0; site < sites_.size(); ++site)
    gpus -= offered.emplace_back(std::min(gpus, room(placement, site)));
  return offered;
}

void SiteBudget::take(const PlacementSpec& placement, std::uint32_t ranks) {
  for (std::size_t site = 0; site < sites_.size() && placement.slice.empty(); ++site) {
    const std::uint32_t taken =
        std::min(ranks, room(placement, site) / placement.together * placement.together);
    free_[site] -= taken;
    ranks -= taken;
  }
}

HostSpec SiteBudget::host_for(const PlacementSpec& placement) const {
  return slowest_host(placement.site ? sites_.subspan(placement.site->value, 1) : sites_);
}

}  // namespace closim::inline jobs
