#include "sim/flow/filling.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace closim::flow {
namespace {

// Small components are solved in bundles of about this many links, to keep tasks worth a thread.
constexpr std::size_t links_per_bundle = 2048;
constexpr std::size_t links_ahead = 8;

struct Bundle {
  std::vector<LinkId> links;
  std::vector<Variable*> variables;
};

// While filling, a link's `unrated` and `limited_weight` describe its members that still rise.
void gather_component(SharedLinks& links, LinkId seed, Bundle& bundle) {
  const auto reach = [&](LinkId id) {
    if (!std::exchange(links[id].visited, true)) bundle.links.push_back(id);
  };
  std::size_t next = bundle.links.size();
  for (reach(seed); next < bundle.links.size(); ++next) {
    if (next + links_ahead < bundle.links.size())
      __builtin_prefetch(links[bundle.links[next + links_ahead]].members.data());
    SharedLink& link = links[bundle.links[next]];
    link.load = link.limited_weight = 0;
    link.level = unlimited;
    link.limited = 0;
    link.unrated = size32(link.members);
    link.unfair = link.reserved = false;
    for (const Member& member : link.members) {
      link.limited_weight += member.weight;
      if (std::exchange(member.variable->visited, true)) continue;
      bundle.variables.push_back(member.variable);
      member.variable->reservation = 0;
      for_each_use(links, *member.variable, [&](Use& use, const SharedLink&) {
        use.reserved = false;
        reach(use.link);
      });
    }
  }
}

double fills_at(const SharedLink& link) {
  return std::max(link.capacity - link.load, 0.0) / link.limited_weight;
}

// Returns the number of variables that it froze.
std::uint32_t freeze_members(SharedLinks& links, LinkId id) {
  SharedLink& link = links[id];
  // Summed again because the running total loses small weights next to large ones.
  link.limited_weight = 0;
  for (const Member& member : link.members)
    link.limited_weight += member.variable->visited ? member.weight : 0;
  link.level = fills_at(link);
  const double weight = link.limited_weight;
  for (const Member& member : link.members) {
    Variable& variable = *member.variable;
    if (!std::exchange(variable.visited, false)) continue;
    variable.rate = link.level;
    link.become_bottleneck_of(variable, id, member.weight);
    for_each_use(links, variable, [&](const Use& use, SharedLink& crossed) {
      crossed.load += use.weight * link.level;
      crossed.limited_weight = --crossed.unrated == 0 ? 0 : crossed.limited_weight - use.weight;
    });
  }
  link.limited_weight = weight;
  return link.limited;
}

void fill(SharedLinks& links, const Bundle& bundle) {
  std::vector<std::pair<double, LinkId>> queue;
  queue.reserve(bundle.links.size());
  for (const LinkId id : bundle.links) {
    links[id].visited = false;
    if (links[id].unrated > 0) queue.emplace_back(fills_at(links[id]), id);
  }
  const auto lowest_first = [](const auto& a, const auto& b) { return a.first > b.first; };
  std::ranges::make_heap(queue, lowest_first);
  for (std::size_t rising = bundle.variables.size(); rising > 0;) {
    std::ranges::pop_heap(queue, lowest_first);
    const auto [queued_at, id] = queue.back();
    queue.pop_back();
    if (links[id].unrated == 0) continue;
    // Freezing only ever raises the level at which another link fills, so stale entries are mended here.
    if (const double level = fills_at(links[id]);
        level > queued_at && !queue.empty() && level > queue[0].first) {
      queue.emplace_back(level, id);
      std::ranges::push_heap(queue, lowest_first);
    } else {
      rising -= freeze_members(links, id);
    }
  }
}

}  // namespace

std::uint64_t fill_components(SharedLinks& links, std::span<const LinkId> seeds, Changes& changes) {
  std::vector<Bundle> bundles(1);
  for (const LinkId seed : seeds) {
    if (links[seed].visited) continue;
    if (bundles.back().links.size() >= links_per_bundle) bundles.emplace_back();
    gather_component(links, seed, bundles.back());
  }
  parallel_for(size32(bundles), [&](std::uint32_t i) { fill(links, bundles[i]); });
  std::uint64_t uses = 0;
  for (const Bundle& bundle : bundles) {
    for (Variable* const variable : bundle.variables) {
      changes.note(*variable);
      uses += variable->uses.size();
    }
  }
  return uses;
}

}  // namespace closim::flow
