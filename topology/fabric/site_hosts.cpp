#include "topology/fabric/site_hosts.hpp"

namespace closim::inline fabric {

bool SiteHosts::has_short_domains() const {
  for (std::uint32_t index = 0; listed && index < count; ++index) {
    if (domain_of(index) != index / host.per_domain) return true;
  }
  return false;
}

std::vector<std::string> host_names(std::span<const SiteHosts> sites) {
  std::vector<std::string> names;
  for (const SiteHosts& site : sites) {
    for (std::uint32_t index = 0; index < site.count; ++index)
      names.push_back(site.listed ? (*site.listed)[index].name : "host" + std::to_string(names.size()));
  }
  return names;
}

std::uint32_t count_gpus(std::span<const SiteHosts> sites) {
  std::uint32_t gpus = 0;
  for (const SiteHosts& site : sites) gpus += site.gpus();
  return gpus;
}

HostSpec slowest_host(std::span<const SiteHosts> sites) {
  CLOSIM_ASSERT(!sites.empty());
  HostSpec slowest = std::ranges::min_element(sites, {}, [](const SiteHosts& site) {
                       const GpuSpec& gpu = site.host.gpu;
                       return std::pair(gpu.bf16_flops * gpu.matmul_efficiency, gpu.memory_bandwidth);
                     })->host;
  for (const SiteHosts& site : sites) slowest.gpu.memory = std::min(slowest.gpu.memory, site.host.gpu.memory);
  return slowest;
}

}  // namespace closim::inline fabric
