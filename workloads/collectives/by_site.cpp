// Rings in turn, as NVIDIA's NeMo trains across data centers: a reduce-scatter within each site, the
// operation between the ranks that hold the same shard in different sites, and an all-gather within each
// site.
//
// Every NIC then shares in the long haul, and data crosses it in two steps for each other site, not in every
// step of a ring.
#include "workloads/collectives/algorithms.hpp"

#include "workloads/collectives/planners.hpp"

namespace closim::inline collectives {
namespace {

using SiteMembers = std::map<SiteId, std::vector<GpuId>>;

void add_within_sites(const CollectiveCall& call, CollectiveOp op, const SiteMembers& sites,
                      TransferList& list) {
  Collective half = call.collective;
  half.op = op;
  Kernel kernel = Kernel::ring;
  for (const auto& [site, members] : sites) {
    if (members.size() > 1 &&
        add_rings({half, call.size, members, call.fabric, call.setting}, list) == Kernel::mixed_ring)
      kernel = Kernel::mixed_ring;
  }
  close_phase(call, kernel, list);
}

// The largest site decides the shards, so a rank of a smaller one holds several.
void add_between_sites(const CollectiveCall& call, const SiteMembers& sites, TransferList& list) {
  std::uint32_t shards = 0;
  for (const auto& [site, members] : sites) shards = std::max(shards, size32(members));
  std::vector<GpuId> holders;
  for (std::uint32_t shard = 0; shard < shards; ++shard) {
    holders.clear();
    for (const auto& [site, members] : sites) holders.push_back(members[shard * members.size() / shards]);
    add_ring_between_domains(call, holders, call.size.part(shard, shards), 0, list);
  }
  close_phase(call, Kernel::ring, list);
}

}  // namespace

void add_by_site(const CollectiveCall& call, TransferList& list) {
  SiteMembers sites;
  for (const GpuId gpu : call.members) sites[call.fabric.site_of(gpu)].push_back(gpu);
  if (sites.size() == 1) return add_ring(call, list);
  const CollectiveOp op = call.collective.op;
  if (op != CollectiveOp::allgather) add_within_sites(call, CollectiveOp::reducescatter, sites, list);
  add_between_sites(call, sites, list);
  if (op != CollectiveOp::reducescatter) add_within_sites(call, CollectiveOp::allgather, sites, list);
}

bool spans_sites(const Fabric& fabric, std::span<const GpuId> gpus) {
  return fabric.sites() > 1 &&
         std::ranges::any_of(gpus, [&](GpuId gpu) { return fabric.site_of(gpu) != fabric.site_of(gpus[0]); });
}

}  // namespace closim::inline collectives
