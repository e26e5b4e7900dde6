#include "sim/packet/queue_statistics.hpp"

#include "sim/packet/pair_links.hpp"
#include "topology/routing/dependencies.hpp"

namespace closim::packet {
namespace {

constexpr std::int64_t most_intervals = 100;

using Stalls = std::multimap<LinkId, Stall>;  // by trunk

// A victim was stopped by the tree, and none of its paths crosses the root.
void find_victims(const Fabric& fabric, const Stalls& stalls, const Connections& connections,
                  PairLinks& links, std::span<const PlacedJob> jobs, CongestionTree& tree) {
  connections.for_each([&](const QueuePair& pair) {
    const std::vector<LinkPools::Part> trunks = links.trunks_of(pair).data;
    if (std::ranges::count(trunks, links.trunk_of(tree.root), &LinkPools::Part::pool) > 0) return;
    Time since = Time::never();
    for (const LinkPools::Part& part : trunks) {
      for (auto [entry, last] = stalls.equal_range(part.pool); entry != last; ++entry) {
        const Stall& stall = entry->second;
        if (stall.first < pair.last_active && stall.last > pair.first_active)
          since = std::min(since, std::max(stall.first, pair.first_active));
      }
    }
    if (since == Time::never()) return;
    keep_earliest(tree.victim_since, fabric.terminal(pair.edge.source).host, since);
    ++tree.victim_count;
    if (tree.victim_count > victims_listed) return;
    const PlacedJob& job = *std::ranges::find(jobs, pair.job, &PlacedJob::id);
    tree.victims.push_back({job.name, job.rank_of(pair.edge.source), job.rank_of(pair.edge.destination)});
  });
}

// Widens the intervals until `at` is in one of them, and gives each tier as many. Returns the index of that
// one.
std::size_t reach_interval(Time at, PacketReport& report) {
  while (at.value / report.interval.value >= most_intervals) {
    report.interval = report.interval * 2;
    for (PacketReport::Tier& tier : report.tiers) {
      std::vector<std::int64_t> merged(divide_up<std::size_t>(tier.deepest.size(), 2));
      for (std::size_t i = 0; i < tier.deepest.size(); ++i)
        merged[i / 2] = std::max(merged[i / 2], tier.deepest[i]);
      tier.deepest = std::move(merged);
    }
  }
  const auto index = static_cast<std::size_t>(at.value / report.interval.value);
  for (PacketReport::Tier& tier : report.tiers) tier.deepest.resize(index + 1);
  return index;
}

}  // namespace

void note_queue_depths(std::span<std::int64_t> deepest, Time from, Time to, PacketReport& report) {
  CLOSIM_ASSERT(from <= to && deepest.size() == report.tiers.size());
  const std::size_t last = reach_interval(to, report);
  const std::size_t first = from == to ? last : static_cast<std::size_t>(from.value / report.interval.value);
  for (std::size_t tier = 0; tier < report.tiers.size(); ++tier) {
    for (std::int64_t& depth : std::span(report.tiers[tier].deepest).subspan(first))
      depth = std::max(depth, deepest[tier]);
    deepest[tier] = 0;
  }
}

void add_completion_times(std::vector<float> seconds, PacketReport& report) {
  if (seconds.empty()) return;
  std::ranges::sort(seconds);
  const auto count = static_cast<double>(seconds.size());
  report.completion_times.push_back({"mean", std::accumulate(seconds.begin(), seconds.end(), 0.0) / count});
  for (const auto& [name, share] :
       {std::pair("min", 0.0), {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1.0}}) {
    report.completion_times.push_back(
        {name, seconds[static_cast<std::size_t>(std::max(std::ceil(share * count), 1.0)) - 1]});
  }
}

std::vector<CongestionTree> find_congestion_trees(std::span<const Shard> shards,
                                                  const Connections& connections,
                                                  const std::shared_ptr<const Router>& router,
                                                  std::span<const PlacedJob> jobs, PacketReport& report) {
  const Fabric& fabric = router->fabric();
  std::unordered_map<std::uint32_t, Time> by_root;
  for (const Shard& shard : shards) {
    for (const auto& [key, stall] : shard.stalls) {
      by_root[static_cast<std::uint32_t>(key >> 32U)] += stall.total;
      report.tiers[static_cast<std::size_t>(fabric.type(LinkId{static_cast<std::uint32_t>(key)}).tier)]
          .stopped += stall.total;
    }
  }
  std::vector<CongestionTree> trees;
  if (by_root.empty()) return trees;
  PairLinks links(router, router->health());
  std::vector<std::pair<Time, std::uint32_t>> roots;
  roots.reserve(by_root.size());
  for (const auto& [root, total] : by_root) roots.emplace_back(total, root);
  std::ranges::sort(roots, std::greater<>());
  roots.resize(std::min(roots.size(), trees_listed));
  for (const auto& [total, root] : roots) {
    const LinkId link{root};
    CongestionTree tree{link, fabric.name(fabric.from(link)), fabric.name(fabric.to(link)), 0, total};
    Stalls stalls;
    for (const Shard& shard : shards) {
      for (const auto& [key, stall] : shard.stalls) {
        if (key >> 32U != root) continue;
        const LinkId stopped{static_cast<std::uint32_t>(key)};
        stalls.emplace(links.trunk_of(stopped), stall);
        keep_earliest(tree.link_since, stopped, stall.first);
      }
    }
    tree.links_stopped = stalls.size();
    find_victims(fabric, stalls, connections, links, jobs, tree);
    trees.push_back(std::move(tree));
  }
  return trees;
}

std::string describe_stopped_cycle(const Fabric& fabric, const Ports& ports,
                                   const IdVector<PartitionId, Shard>& shards) {
  Dependencies waits(fabric);
  for (LinkId link = fabric.host_links().last; link < fabric.links().last; ++link) {
    const Shard& shard = shards[ports.near_end(link).partition()];
    for (std::uint32_t index = 0; index < ports.lane_count(); ++index) {
      const Lane& lane = ports.lane(link, index);
      for (QueuedId id = lane.first; id.valid() && lane.stopped_at != Time::never();
           id = shard.queued[id].next) {
        if (shard.queued[id].ingress >= fabric.host_links().last) waits.mark(shard.queued[id].ingress, link);
      }
    }
  }
  std::string text;
  for (const LinkId link : waits.next_cycle()) {
    text += fmt::format("\n  link {}: {} port {} > {}", link.value, fabric.name(fabric.from(link)),
                        fabric.port(link), fabric.name(fabric.to(link)));
  }
  if (text.empty()) return text;
  return "the fabric is deadlocked. Each of these links is stopped until the next one moves:" + text +
         "\nRouting updn with one root, or dfsssp, has no such cycle";
}

}  // namespace closim::packet
