#include "sim/views/flow_index.hpp"

#include <unordered_set>

#include "base/format.hpp"
#include "sim/run/run.hpp"

namespace closim::inline views {
namespace {

// Whether any route from this leaf to the destination takes the link, which leaves a switch.
bool may_take(const Router& router, NodeId leaf, Destination destination, LinkId link) {
  const Fabric& fabric = router.fabric();
  const NodeId wanted = fabric.from(link);
  std::vector<LinkId> choices;
  router.append_choices(wanted, destination, choices);
  if (std::ranges::count(choices, link) == 0) return false;
  // A route that never climbs after descending can reach a link up only from below.
  const bool from_below =
      router.traits().valley_free && fabric.nodes()[fabric.to(link)].tier > fabric.nodes()[wanted].tier;
  std::unordered_set<std::uint32_t> seen = {leaf.value};
  for (std::vector<NodeId> open = {leaf}; !open.empty() && !seen.contains(wanted.value);) {
    const NodeId at = open.back();
    open.pop_back();
    if (at == fabric.leaf_of(destination.endpoint) ||
        (from_below && fabric.nodes()[at].tier >= fabric.nodes()[wanted].tier))
      continue;
    choices.clear();
    router.append_choices(at, destination, choices);
    for (const LinkId next : choices) {
      if (fabric.is_switch(fabric.to(next)) && seen.insert(fabric.to(next).value).second)
        open.push_back(fabric.to(next));
    }
  }
  return seen.contains(wanted.value);
}

std::uint64_t key_of(std::uint32_t first, std::uint32_t second) {
  return std::uint64_t{first} << 32U | second;
}

}  // namespace

FlowIndex::FlowIndex(const Cluster& cluster, const RunSpec& spec,
                     const std::function<void(double done)>& on_progress)
    : cluster_(cluster) {
  const EdgeRouter router = edge_router();
  std::unordered_multimap<std::uint64_t, PairFlowId> by_pair;
  RunOptions options;
  options.hooks.on_progress = on_progress;
  options.hooks.on_edge = [&](const EdgeRecord& record) {
    if (record.links.empty() ? !router.crosses_fabric(record.edge)
                             : std::ranges::all_of(record.links, [&](LinkId link) {
                                 return cluster.fabric().is_nvlink(link);
                               }))
      return;
    const std::uint64_t pair = key_of(record.edge.source.value, record.edge.destination.value);
    for (auto [entry, end] = by_pair.equal_range(pair); entry != end; ++entry) {
      IndexedFlow& flow = flows_[entry->second];
      if (!std::ranges::equal(flow.links, record.links) || flow.edge.exit != record.edge.exit) continue;
      flow.edge.bytes += record.edge.bytes;
      ++flow.messages;
      flow.start = std::min(flow.start, record.start);
      flow.finish = std::max(flow.finish, record.finish);
      return;
    }
    if (flows_.size() == most_flows)
      throw InputError({"closim serve"}, fmt::format("the run has over {} flows, which is too many to list "
                                                     "here; write them to a file with closim run --flows",
                                                     format_count(most_flows)));
    by_pair.emplace(pair, flows_.add({record.job,
                                      record.edge,
                                      1,
                                      record.start,
                                      record.finish,
                                      {record.links.begin(), record.links.end()}}));
  };
  Warnings known;
  run_pass(cluster, place_jobs(cluster, spec, known), spec.main_engine(), options);
}

std::vector<PairFlowId> FlowIndex::on(LinkId link, const CancelFlag& cancel) const {
  const Fabric& fabric = cluster_.fabric();
  const EdgeRouter router = edge_router();
  std::unordered_map<std::uint64_t, bool> taken;  // by pair of leaves
  std::vector<LinkId> path;
  const auto sprayed_on = [&](const Edge& edge, std::uint32_t stripe) {
    EdgeRouter::Route route;
    path.clear();
    if (!router.append_path(edge, stripe, path, &route)) return false;
    if (fabric.is_host_link(link)) return std::ranges::count(path, link) > 0;
    const NodeId leaf = fabric.leaf_of(route.source);
    const auto [entry, is_new] =
        taken.try_emplace(key_of(leaf.value, fabric.leaf_of(route.destination.endpoint).value));
    if (is_new) entry->second = may_take(router.router(), leaf, route.destination, link);
    return entry->second;
  };
  std::vector<PairFlowId> found;
  for (const PairFlowId id : flows_.ids()) {
    cancel.check();
    const IndexedFlow& flow = flows_[id];
    bool takes = std::ranges::count(flow.links, link) > 0;
    for (std::uint32_t port = 0; flow.links.empty() && !takes && port < router.ports(flow.edge); ++port)
      takes = sprayed_on(flow.edge, port);
    if (takes) found.push_back(id);
  }
  std::ranges::stable_sort(found, {}, [&](PairFlowId id) {
    const Edge& edge = flows_[id].edge;
    return std::tuple(-edge.bytes.value, edge.source, edge.destination);
  });
  return found;
}

std::vector<LinkId> FlowIndex::path(PairFlowId id) const {
  const IndexedFlow& flow = flows_[id];
  const EdgeRouter router = edge_router();
  std::vector<LinkId> links = flow.links;
  for (std::uint32_t port = 0; links.empty() && port < router.ports(flow.edge); ++port) {
    if (!router.append_path(flow.edge, port, links)) links.clear();
  }
  return links;
}

}  // namespace closim::inline views
