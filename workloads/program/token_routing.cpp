#include "workloads/program/token_routing.hpp"

#include "base/hash.hpp"

namespace closim::inline program {
namespace {

// The chance that `draws` draws from `all` things, none put back, miss each of `wanted` of them.
double chance_to_miss(double wanted, double all, std::uint32_t draws) {
  double chance = 1;
  for (std::uint32_t draw = 0; draw < draws && chance > 0; ++draw)
    chance *= all - draw > wanted ? 1 - wanted / (all - draw) : 0;
  return chance;
}

// By count: the chance that a token's picks lie in just so many groups. A group is open if its best expert
// is among the best, so the picks spread as if all were open until `top_groups` of them hold one.
std::vector<double> groups_visited(const TokenRouting& routing) {
  const double in_group = 1.0 * routing.experts / routing.groups;
  std::vector<double> chances(routing.top_groups + 1);
  chances[0] = 1;
  for (std::uint32_t pick = 0; pick < routing.top_k; ++pick) {
    for (std::uint32_t held = std::min(pick + 1, routing.top_groups); held-- > 0;) {
      const double moved = chances[held] * (routing.groups - held) * in_group / (routing.experts - pick);
      chances[held] -= moved;
      chances[held + 1] += moved;
    }
  }
  return chances;
}

}  // namespace

double TokenRouting::reach(double share, std::uint32_t members, std::uint32_t all) const {
  if (top_k == 1) return share;
  // Popular experts are as many as before, and each is picked more often.
  if (top_groups == groups)
    return 1 - chance_to_miss(top_k * share * all / members, experts, experts / all * members);
  const double groups_held = share * groups;
  const double in_group = 1.0 * experts / groups;
  const std::vector<double> chances = groups_visited(*this);
  double reach = 0;
  for (std::uint32_t visited = 1; visited <= std::min(top_groups, top_k); ++visited) {
    if (groups_held >= 1) {
      reach += chances[visited] * (1 - chance_to_miss(groups_held, groups, visited));
    } else {
      // Each visited group has one pick, and the other picks fall anywhere in those groups.
      const double missed = (1 - groups_held) *
                            chance_to_miss(groups_held * in_group, visited * (in_group - 1), top_k - visited);
      reach += chances[visited] * visited / groups * (1 - missed);
    }
  }
  return reach;
}

std::vector<double> skewed_shares(std::uint32_t experts, std::uint32_t members, double skew,
                                  std::uint64_t seed) {
  if (skew <= 1) return {};
  // The loads are 1, r, r^2 and so on, and their sum rises with r.
  const auto sum = [&](double ratio) { return (1 - std::pow(ratio, experts)) / (1 - ratio); };
  double low = 0;
  double high = 1;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (low + high) / 2;
    (sum(middle) < experts / skew ? low : high) = middle;
  }
  std::vector<double> shares(members);
  double load = 1 / sum(low);
  for (const std::uint32_t expert : Random(seed).permutation(experts)) {
    shares[expert / (experts / members)] += load;
    load *= low;
  }
  return shares;
}

std::vector<Key> with_routing_keys(std::vector<Key> keys) {
  keys.insert(
      keys.end(),
      {{"experts", Type::count, "",
        "The routed experts in a layer, if it has any: sub-networks of which each token visits only `top_k`.",
        0, 1e5},
       {"top_k", Type::count, "2", "How many of a layer's routed experts each token visits.", 1, 1e5},
       {"expert_groups", Type::count, "1",
        "How many equal groups of consecutive experts a layer has. `top_groups` limits how many a token "
        "visits.",
        1, 1e5},
       {"top_groups", Type::count, "",
        "The most groups of experts, out of `expert_groups`, that one token visits. The default is all.", 1,
        1e5}});
  return keys;
}

TokenRouting read_token_routing(Section& section) {
  TokenRouting routing{section.count("experts"), section.count("top_k"), section.count("expert_groups")};
  section.fill("top_groups", std::to_string(routing.groups));
  routing.top_groups = section.count("top_groups");
  if (routing.experts % routing.groups != 0)
    section.fail("expert_groups", fmt::format("{} experts do not divide into {} groups; choose a divisor",
                                              routing.experts, routing.groups));
  if (routing.top_groups > routing.groups)
    section.fail("top_groups",
                 fmt::format("there are only {} expert_groups; give at most that", routing.groups));
  if (const std::uint32_t open = routing.experts / routing.groups * routing.top_groups; routing.top_k > open)
    section.fail("top_k", fmt::format("a token can choose among only {} experts; give at most that", open));
  return routing;
}

}  // namespace closim::inline program
