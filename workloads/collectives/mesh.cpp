#include "workloads/collectives/mesh.hpp"

#include <unordered_map>

namespace closim::inline collectives {

void spread_over_meshes(const CollectiveCall& call, TransferList& list) {
  const Fabric& fabric = call.fabric;
  std::unordered_map<std::uint32_t, MeshPeers> members_in;  // by host
  for (const GpuId id : call.members) {
    const Gpu& gpu = fabric.gpus()[id];
    if (gpu.mesh)
      members_in[gpu.host.value] |=
          static_cast<MeshPeers>(1U << (id.value - fabric.hosts()[gpu.host].gpus.first.value));
  }
  for (std::uint32_t phase = 0; phase < list.phase_count() && !members_in.empty(); ++phase) {
    for (const Transfer& transfer : list.phase(phase).transfers) {
      if (transfer.shape == Shape::message) continue;
      for (Edge& edge : std::span(list.edges).subspan(transfer.first_edge, transfer.edge_count))
        edge.mesh_peers = members_in[fabric.gpus()[edge.source].host.value];
    }
  }
}

}  // namespace closim::inline collectives
