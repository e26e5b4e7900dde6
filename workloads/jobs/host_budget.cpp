#include "workloads/jobs/host_budget.hpp"

#include <algorithm>

namespace closim::inline jobs {

HostBudget::HostBudget(std::span<const SiteHosts> sites, std::uint32_t gpus)
    : sites_(sites), all_(gpus), left_(gpus) {
  for (const SiteHosts& site : sites) domain_ = std::max(domain_, site.host.gpus * site.host.per_domain);
}

std::vector<HostBudget::Share> HostBudget::shares(const PlacementSpec& placement) const {
  std::vector<Share> found;
  for (std::uint32_t host = 0; const SiteHosts& site : sites_) {
    for (std::uint32_t index = 0; index < site.count;) {
      Share share;
      std::uint32_t wanted = placement.gpus_per_domain.value_or(~0U);
      for (const std::uint32_t domain = site.domain_of(index);
           index < site.count && site.domain_of(index) == domain; ++index, ++host) {
        if (!placement.allows(host)) continue;
        const std::uint32_t free = site.host.gpus - (taken_.contains(host) ? taken_.at(host) : 0);
        wanted -= share.emplace_back(host, std::min({free, placement.gpus_per_host, wanted})).second;
      }
      if (!share.empty() && (wanted == 0 || !placement.gpus_per_domain)) found.push_back(std::move(share));
    }
  }
  return found;
}

std::uint32_t HostBudget::offer(const PlacementSpec& placement, std::uint32_t sharers) const {
  if (!placement.slice.empty()) return ~0U;
  const bool counted = !placement.hosts.empty() || placement.short_domains;
  if (const auto per_domain = placement.gpus_per_domain) {
    // A job has one share in a domain, and the last domain may be short.
    const std::uint32_t domains =
        counted ? size32(shares(placement)) / sharers
                : std::min((left_ / sharers + cost(*per_domain) - *per_domain) / cost(*per_domain),
                           (all_ + domain_ - *per_domain) / domain_);
    return std::max(domains, 1U) * *per_domain;
  }
  if (placement.hosts.empty()) return ~0U;
  std::uint32_t gpus = 0;
  for (const Share& share : shares(placement)) {
    for (const auto& [host, count] : share) gpus += count;
  }
  return gpus;
}

void HostBudget::take(const PlacementSpec& placement, std::uint32_t ranks) {
  if (!placement.slice.empty()) return;
  const std::uint32_t per_domain = placement.gpus_per_domain.value_or(1);
  left_ -= std::min(left_, divide_up(ranks, per_domain) * cost(per_domain));
  if (placement.hosts.empty() && !placement.short_domains) return;
  for (const Share& share : shares(placement)) {
    for (const auto& [host, count] : share) {
      taken_[host] += std::min(count, ranks);
      ranks -= std::min(count, ranks);
    }
  }
}

}  // namespace closim::inline jobs
