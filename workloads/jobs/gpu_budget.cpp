#include "workloads/jobs/gpu_budget.hpp"

namespace closim::inline jobs {

HostSpec host_for(std::span<const SiteHosts> sites, const PlacementSpec& placement) {
  return slowest_host(placement.site ? sites.subspan(placement.site->value, 1) : sites);
}

GpuBudget::GpuBudget(std::span<const SiteHosts> sites, const MigPlan& mig, std::uint32_t spare_hosts)
    : sites_(sites), free_(mig.totals()) {
  for (const SiteHosts& site : sites) {
    free_by_site_.push_back(site.gpus());
    free_hosts_ += site.count;
    domain_ = std::max(domain_, site.host.gpus * site.host.per_domain);
  }
  free_hosts_ -= std::min(free_hosts_, spare_hosts);
  free_[""] = count_gpus(sites) - mig.sliced_gpus();
  spare_gpus_ = std::min(spare_hosts * sites.back().host.gpus, free(""));
  all_ = free("") - spare_gpus_;
  left_ = all_;
}

std::vector<GpuBudget::Share> GpuBudget::shares(const PlacementSpec& placement) const {
  std::vector<Share> found;
  for (std::uint32_t host = 0; const SiteHosts& site : sites_) {
    for (std::uint32_t index = 0; index < site.count;) {
      Share share;
      std::uint32_t wanted = placement.gpus_per_domain.value_or(~0U);
      for (const std::uint32_t domain = site.domain_of(index);
           index < site.count && site.domain_of(index) == domain; ++index, ++host) {
        if (!placement.allows(host)) continue;
        const std::uint32_t free = site.host.gpus - (taken_.contains(host) ? taken_.at(host) : 0);
        share.emplace_back(host, std::min({free, placement.gpus_per_host, wanted}));
        wanted -= share.back().second;
      }
      if (!share.empty() && (wanted == 0 || !placement.gpus_per_domain)) found.push_back(std::move(share));
    }
  }
  return found;
}

std::uint32_t GpuBudget::offer_of_hosts(const PlacementSpec& placement, std::uint32_t sharers) const {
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

std::uint32_t GpuBudget::room(const PlacementSpec& placement, std::size_t site) const {
  if (placement.site && placement.site->value != site) return 0;
  const HostSpec& host = sites_[site].host;
  const std::uint32_t count = sites_[site].count;
  const std::uint32_t in_host = std::min(placement.gpus_per_host, host.gpus);
  const std::uint32_t in_domain =
      std::min(placement.gpus_per_domain.value_or(~0U), in_host * host.per_domain);
  const std::uint32_t in_last = count % host.per_domain * in_host;
  return std::min(free_by_site_[site], count / host.per_domain * in_domain + std::min(in_last, in_domain));
}

std::vector<std::uint32_t> GpuBudget::offer(const PlacementSpec& placement, std::uint32_t sharers) const {
  const bool whole_gpus = placement.slice.empty();
  std::uint32_t gpus = free(placement.slice);
  if (whole_gpus) gpus -= std::min(gpus, spare_gpus_);
  if (whole_gpus && placement.site) gpus = std::min(gpus, free_by_site_[placement.site->value]);
  gpus =
      std::min({gpus / sharers, free_hosts_ * placement.gpus_per_host, offer_of_hosts(placement, sharers)});
  gpus = std::max(gpus, 1U);
  if (sites_.size() == 1 || !whole_gpus) return {gpus};
  if (placement.site) return {std::clamp(room(placement, placement.site->value), 1U, gpus)};
  std::vector<std::uint32_t> offered;
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    offered.push_back(std::min(gpus, room(placement, site)));
    gpus -= offered.back();
  }
  return offered;
}

void GpuBudget::take(const PlacementSpec& placement, std::uint32_t ranks) {
  free_[placement.slice] -= std::min(ranks, free(placement.slice));
  if (!placement.slice.empty()) return;
  if (placement.gpus_per_host == host_for(sites_, placement).gpus)
    free_hosts_ -= std::min(free_hosts_, ranks / placement.gpus_per_host);
  for (std::uint32_t site = 0, wanted = ranks; site < sites_.size(); ++site) {
    const std::uint32_t taken =
        std::min(wanted, room(placement, site) / placement.together * placement.together);
    free_by_site_[site] -= taken;
    wanted -= taken;
  }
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
