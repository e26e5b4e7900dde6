#include "topology/fabric/site_hosts.hpp"

#include <algorithm>

namespace closim {

std::uint32_t count_gpus(std::span<const SiteHosts> sites) {
  std::uint32_t gpus = 0;
  for (const SiteHosts& site : sites) gpus += site.gpus();
  return gpus;
}

HostSpec slowest_host(std::span<const SiteHosts> sites) {
  HostSpec slowest = std::ranges::min_element(sites, {}, [](const SiteHosts& site) {
                       const GpuSpec& gpu = site.host.gpu;
                       return std::pair(gpu.bf16_flops * gpu.matmul_efficiency, gpu.memory_bandwidth);
                     })->host;
  for (const SiteHosts& site : sites) slowest.gpu.memory = std::min(slowest.gpu.memory, site.host.gpu.memory);
  return slowest;
}

}  // namespace closim
