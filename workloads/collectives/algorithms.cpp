#include "workloads/collectives/algorithms.hpp"

#include "workloads/collectives/planners.hpp"

namespace closim::inline collectives {
namespace {

// Sets `mesh_peers` on the edges of rings and trees, for hosts whose GPUs form a mesh, as an MI300X server's
// do. RCCL gives each channel another order of the GPUs, so that its channels together use every link between
// the members. One edge here stands for them all. So a ring of 8 has 7 links out of each GPU, and a ring of 2
// has one.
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

}  // namespace

std::span<const Algorithm> algorithms() {
  using enum CollectiveOp;
  constexpr bool simple_only = true;
  constexpr bool in_switches = true;
  static constexpr auto table = std::to_array<Algorithm>({
      {"ring", {allreduce, allgather, reducescatter, broadcast, reduce}, add_ring, NcclAlgorithm::ring},
      {"direct", {alltoall, alltoallv, sendrecv, gather, scatter}, add_direct, NcclAlgorithm::sends},
      {"tree", {allreduce}, add_tree, NcclAlgorithm::tree},
      {"pat", {allgather, reducescatter}, add_pat, NcclAlgorithm::pat, simple_only},
      {"halving_doubling", {allreduce, allgather, reducescatter}, add_halving_doubling},
      {"hierarchical", {allreduce, allgather, reducescatter}, add_hierarchical},
      {"nvls", {allreduce}, add_nvls, NcclAlgorithm::nvls, simple_only},
      {"sharp", {allreduce}, add_sharp, NcclAlgorithm::collnet, simple_only, in_switches},
      {"merged", {alltoall, alltoallv}, add_copy_for_each_domain},
      {"deepep", {alltoall, alltoallv}, add_deepep, NcclAlgorithm::none, simple_only},
      {"alltoall", {alltoall, alltoallv}, add_copy_for_each_expert},
      {"linear", {broadcast, reduce}, add_linear},
      {"binomial", {broadcast, reduce}, add_binomial},
      {"multicast", {broadcast}, add_multicast, NcclAlgorithm::none, simple_only, in_switches},
      {"by_site", {allreduce, allgather, reducescatter}, add_by_site},
  });
  return table;
}

std::uint8_t algorithm_named(std::string_view name) {
  const auto row = std::ranges::find(algorithms(), name, &Algorithm::name);
  CLOSIM_ASSERT(row != algorithms().end());
  return static_cast<std::uint8_t>(row - algorithms().begin());
}

Names algorithms_for(CollectiveOp op) {
  Names names;
  for (const Algorithm& algorithm : algorithms()) {
    if (algorithm.supports(op)) names.push_back(algorithm.name);
  }
  return names;
}

std::uint8_t textbook_algorithm(CollectiveOp op) { return algorithm_named(algorithms_for(op).front()); }

void plan_collective(const CollectiveCall& call, TransferList& list) {
  list.clear();
  if (call.members.size() < 2) return;
  const Collective& collective = call.collective;
  const std::uint8_t row = collective.algorithm == Collective::automatic ? textbook_algorithm(collective.op)
                                                                         : collective.algorithm;
  CLOSIM_ASSERT(row < algorithms().size());
  algorithms()[row].add_phases(call, list);
  spread_over_meshes(call, list);
  if (collective.protocol != NcclProtocol::none) list.allow_pxn();
  if (collective.repeats == 1) return;
  for (Edge& edge : list.edges) edge.bytes = edge.bytes.times(collective.repeats);
}

}  // namespace closim::inline collectives
