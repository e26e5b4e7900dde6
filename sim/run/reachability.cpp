// Finds out, mostly without simulating, whether a fabric would cut a job in two.
#include "sim/run/run.hpp"

#include "sim/flow/flow_engine.hpp"

namespace closim::inline run {
namespace {

// Routes need not be transitive, so a small job has every pair tried. A large one has as many as this, at
// distances that take each rank out of its host, its leaf and its pod.
constexpr std::uint32_t most_pairs_tried = 2'000'000;

bool lacks_a_route(const EdgeRouter& router, const std::vector<GpuId>& gpus) {
  const std::uint32_t ranks = size32(gpus);
  const std::uint32_t stride = divide_up(ranks, std::max(most_pairs_tried / ranks, 2U)) | 1U;
  for (std::uint32_t distance = 1; distance < ranks; distance += stride) {
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
      for (const Exit exit : {Exit::own_nic, Exit::pxn}) {
        if (!router
                 .explain({.source = gpus[rank],
                           .destination = gpus[(rank + distance) % ranks],
                           .bytes = Bytes{1},
                           .exit = exit})
                 .empty())
          return true;
      }
    }
  }
  return false;
}

}  // namespace

void require_routes(const Cluster& cluster, std::span<const PlacedJob> jobs) {
  const NetworkSpec& network = cluster.spec().network;
  const bool from_a_file = cluster.fabric().imported() || !network.routing.manager.files.empty();
  if (jobs.empty() || (cluster.faults().empty() && !from_a_file && network.routing.manager.enabled)) return;
  const std::vector<Time> changes = cluster.faults().changes();
  const Routes routes = changes.empty() ? cluster.routes()
                                        : route(cluster.topology(), network.routing,
                                                cluster.faults().health_at(changes.back()));
  const EdgeRouter router(*routes.router, network, cluster.spec().seed);
  if (std::ranges::any_of(jobs, [&](const PlacedJob& job) { return lacks_a_route(router, job.gpus); }))
    run_pass(cluster, jobs, flow::make_flow_engine);
}

}  // namespace closim::inline run
