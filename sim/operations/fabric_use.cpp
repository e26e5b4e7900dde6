#include "sim/operations/fabric_use.hpp"

namespace closim::inline operations {
namespace {

// For each switch, the highest tier that loaded cables lead up to.
IdVector<NodeId, int> loaded_heights(const Fabric& fabric, const std::vector<bool>& loaded) {
  IdVector<NodeId, int> heights;
  for (const NodeId node : fabric.switches()) heights.add(fabric.nodes()[node].tier);
  for (std::uint32_t round = 1; round < fabric.tiers(); ++round) {
    for (const CableId id : fabric.switch_cables()) {
      const auto [lower, upper] = fabric.cables()[id].end;
      if (loaded[id.value]) heights[lower] = std::max(heights[lower], heights[upper]);
    }
  }
  return heights;
}

}  // namespace

FabricUse::FabricUse(const Fabric& fabric, std::span<const PlacedJob> jobs) : on_host(fabric.hosts().size()) {
  for (const PlacedJob& job : jobs) {
    gpus.add(job.gpus);
    for (std::uint32_t rank = 0; rank < job.gpus.size(); ++rank) {
      const HostId host = fabric.gpus()[job.gpus[rank]].host;
      std::vector<JobHostId>& users = on_host[host];
      if (users.empty() || job_hosts[users.back()].job != job.id)
        users.push_back(job_hosts.add({job.id, host}));
      job_hosts[users.back()].ranks.push_back(rank);
    }
  }
}

FabricUse::FabricUse(const RunRecord& pass) : FabricUse(pass.cluster.fabric(), pass.jobs) {
  if (pass.time_share(JobId{0}))
    throw InputError({"operations"},
                     "goodput runs all jobs side by side for months, and these take turns on their GPUs; "
                     "shrink them, enlarge the fabric, or give each a scenario of its own");
  flows = pass.totals.flows;
  const Fabric& fabric = pass.cluster.fabric();
  loaded.resize(fabric.cables().size());
  for (const LinkId link : fabric.links()) {
    if (std::ranges::any_of(pass.loads.value().by_class(link), [](double bytes) { return bytes > 0; }))
      loaded[cable_of(link).value] = true;
  }
  const IdVector<NodeId, int> heights = loaded_heights(fabric, loaded);
  for (const Time time : pass.times()) times.add(time);
  for (const PlacedJob& job : pass.jobs) {
    int& top = top_tier.emplace_back(no_fabric);
    for (const GpuId gpu : job.gpus) {
      for (const EndpointId port : fabric.gpus()[gpu].endpoints) {
        if (loaded[cable_of(port).value]) top = std::max(top, heights[fabric.leaf_of(port)]);
      }
    }
  }
}

}  // namespace closim::inline operations
