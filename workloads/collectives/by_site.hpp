// Rings in turn, as NVIDIA's NeMo trains across data centers: a reduce-scatter within each site, the
// operation between the ranks that hold the same shard in different sites, and an all-gather within each
// site.
//
// Every NIC then shares in the long haul, and data crosses it in two steps for each other site, not in every
// step of a ring.
#pragma once

#include "workloads/program/collective.hpp"

namespace closim::inline collectives {

void add_by_site(const CollectiveCall& call, TransferList& list);

bool spans_sites(const Fabric& fabric, std::span<const GpuId> gpus);

}  // namespace closim::inline collectives
