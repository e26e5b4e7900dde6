#include "workloads/collectives/algorithms.hpp"

#include <algorithm>
#include <array>

#include "workloads/collectives/by_site.hpp"
#include "workloads/collectives/direct.hpp"
#include "workloads/collectives/dispatchers.hpp"
#include "workloads/collectives/halving_doubling.hpp"
#include "workloads/collectives/hierarchical.hpp"
#include "workloads/collectives/mesh.hpp"
#include "workloads/collectives/pat.hpp"
#include "workloads/collectives/ring.hpp"
#include "workloads/collectives/rooted.hpp"
#include "workloads/collectives/switched.hpp"
#include "workloads/collectives/tree.hpp"

namespace closim::inline collectives {

std::span<const Algorithm> algorithms() {
  using enum CollectiveOp;
  static constexpr auto table = std::to_array<Algorithm>({
      {"ring", {allreduce, allgather, reducescatter, broadcast, reduce}, add_ring, NcclAlgorithm::ring},
      {"direct", {alltoall, alltoallv, sendrecv, gather, scatter}, add_direct, NcclAlgorithm::sends},
      {"tree", {allreduce}, add_tree, NcclAlgorithm::tree},
      {"pat", {allgather, reducescatter}, add_pat, NcclAlgorithm::pat, true},
      {"halving_doubling", {allreduce, allgather, reducescatter}, add_halving_doubling},
      {"hierarchical", {allreduce, allgather, reducescatter}, add_hierarchical},
      {"nvls", {allreduce}, add_nvls, NcclAlgorithm::nvls, true},
      {"sharp", {allreduce}, add_sharp, NcclAlgorithm::collnet, true, true},
      {"merged", {alltoall, alltoallv}, add_copy_for_each_domain},
      {"deepep", {alltoall, alltoallv}, add_deepep, NcclAlgorithm::none, true},
      {"alltoall", {alltoall, alltoallv}, add_copy_for_each_expert},
      {"linear", {broadcast, reduce}, add_linear},
      {"binomial", {broadcast, reduce}, add_binomial},
      {"multicast", {broadcast}, add_multicast, NcclAlgorithm::none, true, true},
      {"by_site", {allreduce, allgather, reducescatter}, add_by_site},
  });
  return table;
}

std::uint8_t algorithm_named(std::string_view name) {
  return static_cast<std::uint8_t>(std::ranges::find(algorithms(), name, &Algorithm::name) -
                                   algorithms().begin());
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
  algorithms()[collective.algorithm == Collective::automatic ? textbook_algorithm(collective.op)
                                                             : collective.algorithm]
      .add_phases(call, list);
  spread_over_meshes(call, list);
  if (collective.protocol != NcclProtocol::none) list.allow_pxn();
  if (collective.repeats == 1) return;
  for (Edge& edge : list.edges) edge.bytes = edge.bytes.times(collective.repeats);
}

}  // namespace closim::inline collectives
