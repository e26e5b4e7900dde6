// Rings and trees in a host whose GPUs form a mesh, as an MI300X server's do.
//
// RCCL gives each channel another order of the GPUs, so that its channels together use every link between the
// members. One edge here stands for them all. So a ring of 8 has 7 links out of each GPU, and a ring of 2 has
// one.
#pragma once

#include "workloads/program/collective.hpp"
#include "workloads/program/transfer.hpp"

namespace closim::inline collectives {

// Sets `mesh_peers` on every edge that is not a plain message.
void spread_over_meshes(const CollectiveCall& call, TransferList& list);

}  // namespace closim::inline collectives
