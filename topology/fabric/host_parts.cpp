// A host's GPUs and NVLink, which generated and imported fabrics build in the same way.
#include "topology/fabric/site_hosts.hpp"

namespace closim::inline fabric {
namespace {

std::uint16_t port_number(std::uint32_t index) { return static_cast<std::uint16_t>(index + 1); }

NodeId add_gpu_node(FabricParts& parts, GpuId id) {
  const HostId host = parts.gpus[id].host;
  return parts.nodes.add({.kind = NodeKind::gpu,
                          .index = id.value - parts.hosts[host].gpus.first.value,
                          .host = host,
                          .site = parts.hosts[host].site});
}

// The NVSwitches of one domain are non-blocking, so they are modeled as one switch.
void join_by_switch(FabricParts& parts, IdRange<GpuId> gpus, HostId only_host, std::uint32_t type) {
  const NodeId hub = parts.nodes.add(
      {.kind = NodeKind::nvlink_switch, .index = parts.gpus[gpus.first].domain.value, .host = only_host});
  for (const GpuId id : gpus) {
    const NodeId gpu = add_gpu_node(parts, id);
    parts.gpus[id].nvlink =
        parts.cables.add({{gpu, hub}, {1, port_number(id.value - gpus.first.value)}, type});
  }
}

void join_in_mesh(FabricParts& parts, IdRange<GpuId> gpus, std::uint32_t type) {
  const NodeId first{size32(parts.nodes)};
  for (const GpuId id : gpus) {
    add_gpu_node(parts, id);
    parts.gpus[id].mesh = true;
    parts.gpus[id].nvlink = CableId{size32(parts.cables)};
  }
  for (std::uint32_t lower = 0; lower < gpus.size(); ++lower) {
    for (std::uint32_t higher = lower + 1; higher < gpus.size(); ++higher)
      parts.cables.add(
          {{first + lower, first + higher}, {port_number(higher - 1), port_number(lower)}, type});
  }
}

// NCCL takes the nearest NIC that is up. GPUs come in pairs on a PCIe switch or a CPU, so that is the other's
// of the pair where it can be.
void share_live_nics(std::span<Gpu> gpus) {
  const auto has_port = [](const Gpu& gpu) { return gpu.endpoints.size() > 0; };
  for (auto gpu = gpus.begin(); gpu != gpus.end(); ++gpu) {
    if (has_port(*gpu)) continue;
    const auto next = std::find_if(gpu, gpus.end(), has_port);
    gpu->endpoints = ((gpu - gpus.begin()) % 2 == 1 || next == gpus.end() ? gpu - 1 : next)->endpoints;
  }
}

}  // namespace

void add_host(FabricParts& parts, const HostSpec& spec, std::span<const EndpointId> nic_starts, SiteId site) {
  CLOSIM_ASSERT(nic_starts.size() >= 2);
  const GpuId first_gpu{size32(parts.gpus)};
  const HostId host =
      parts.hosts.add({{first_gpu, first_gpu + spec.gpus}, {nic_starts.front(), nic_starts.back()}, site});
  const std::size_t nics = nic_starts.size() - 1;
  for (std::size_t gpu = 0; gpu < spec.gpus; ++gpu) {
    const std::size_t first = gpu * nics / spec.gpus;
    const std::size_t last = std::max(first + 1, (gpu + 1) * nics / spec.gpus);
    parts.gpus.add({.host = host, .domain = {}, .endpoints = {nic_starts[first], nic_starts[last]}});
  }
  share_live_nics(std::span(parts.gpus.begin() + first_gpu.value, spec.gpus));
}

void add_nvlink(FabricParts& parts, const SiteHosts& site, HostId first_host) {
  const HostSpec& spec = site.host;
  const bool alone = spec.gpus * spec.per_domain == 1;
  const std::uint32_t type = size32(parts.cable_types);
  if (!alone)
    parts.cable_types.push_back({.tier = CableType::scale_up,
                                 .speed = spec.gpu.nvlink_speed / (spec.mesh ? spec.gpus - 1 : 1),
                                 .delay = {}});
  for (std::uint32_t start = 0, end = 0; start < site.count; start = end) {
    while (end < site.count && site.domain_of(end) == site.domain_of(start)) ++end;
    const HostId first = first_host + start;
    const HostId last = first_host + (end - 1);
    const IdRange<GpuId> gpus{parts.hosts[first].gpus.first, parts.hosts[last].gpus.last};
    const DomainId domain =
        first == HostId{0} ? DomainId{0} : parts.gpus[GpuId{gpus.first.value - 1}].domain + 1;
    for (const GpuId id : gpus) parts.gpus[id].domain = domain;
    if (alone) continue;
    if (spec.mesh) {
      join_in_mesh(parts, gpus, type);
    } else {
      join_by_switch(parts, gpus, spec.per_domain == 1 ? first : HostId{}, type);
    }
  }
}

}  // namespace closim::inline fabric
