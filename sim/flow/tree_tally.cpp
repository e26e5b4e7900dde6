#include "sim/flow/tree_tally.hpp"

namespace closim::flow {

void TreeTally::add_stop(LinkId root, LinkId link, double cables, double seconds, Time since) {
  Tree& tree = by_root_[root];
  tree.stopped_s += cables * seconds;
  tree.cables[link] = cables;
  keep_earliest(tree.since, link, since);
}

void TreeTally::add_victim(LinkId root, LinkId link, const Call& call, std::uint32_t route) {
  if (!root.valid() || call.transfers.empty()) return;
  const std::span<const Edge> edges = call.phase().edges_of(call.transfers[route]);
  Tree& tree = by_root_[root];
  if (!tree.seen.emplace(call.label.job, edges[0].source, edges[0].destination).second) return;
  FlowMapper mapper(network_);
  std::vector<Use> uses;
  for (const Edge& edge : edges) {
    mapper.map({&edge, 1}, uses);
    if (std::ranges::count(uses, link, &Use::link) > 0 && std::ranges::count(uses, root, &Use::link) == 0)
      tree.victims.try_emplace({call.label.job, edge.source, edge.destination}, now_);
  }
}

// All the links of a pool stop together.
void TreeTally::add_pooled_links(std::span<CongestionTree> trees) const {
  if (trees.empty() || !network_.pools) return;
  for (const LinkId link : network_.fabric().links()) {
    const LinkId pool = network_.pools->pool_of(link);
    if (pool == link) continue;
    for (CongestionTree& tree : trees) {
      if (const auto found = tree.link_since.find(pool); found != tree.link_since.end())
        tree.link_since.emplace(link, found->second);
    }
  }
}

std::vector<CongestionTree> TreeTally::trees() const {
  const Fabric& fabric = network_.fabric();
  std::vector<std::pair<double, LinkId>> roots;
  for (const auto& [root, tree] : by_root_) {
    if (tree.stopped_s > 0) roots.emplace_back(-tree.stopped_s, root);
  }
  std::ranges::sort(roots);
  roots.resize(std::min(roots.size(), trees_listed));
  std::vector<CongestionTree> trees;
  for (const auto& [seconds, root] : roots) {
    const Tree& tree = by_root_.at(root);
    double cables = 0;
    for (const auto& [link, count] : tree.cables) cables += count;
    trees.push_back({root, fabric.name(fabric.from(root)), fabric.name(fabric.to(root)),
                     static_cast<std::uint64_t>(std::llround(cables)), Time::from_seconds(-seconds),
                     tree.victims.size()});
    CongestionTree& added = trees.back();
    added.link_since = tree.since;
    for (const auto& [pair, since] : tree.victims) {
      const auto [id, source, destination] = pair;
      keep_earliest(added.victim_since, fabric.terminal(source).host, since);
      if (added.victims.size() == victims_listed) continue;
      const PlacedJob& job = *std::ranges::find(jobs_, id, &PlacedJob::id);
      added.victims.push_back({job.name, job.rank_of(source), job.rank_of(destination)});
    }
  }
  add_pooled_links(trees);
  return trees;
}

}  // namespace closim::flow
