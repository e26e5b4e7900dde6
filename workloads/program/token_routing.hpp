// Where an all-to-allv's data goes. Each token picks `top_k` experts, and each member holds an equal run of
// them. A plain all-to-allv has an expert on each member, and tokens that pick one.
#pragma once

#include "base/section.hpp"

namespace closim::inline program {

struct TokenRouting {
  std::uint32_t experts = 0;  // 0 for one on each member
  std::uint32_t top_k = 1;
  // A token's experts lie in at most `top_groups` of `groups` equal runs.
  std::uint32_t groups = 1;
  std::uint32_t top_groups = 1;
  std::vector<double> shares = {};  // of all picks, by member; empty if they are equal

  // The chance that a token goes to any of `members` consecutive members out of `all`, which get `share` of
  // the picks.
  [[nodiscard]] double reach(double share, std::uint32_t members, std::uint32_t all) const;
};

// Gives the busiest expert `skew` times the mean, lets the loads fall geometrically from there, shuffles the
// experts, and sums each member's.
std::vector<double> skewed_shares(std::uint32_t experts, std::uint32_t members, double skew,
                                  std::uint64_t seed);

// Appends experts, top_k, expert_groups and top_groups.
std::vector<Key> with_routing_keys(std::vector<Key> keys);

// For a section with at least one expert.
TokenRouting read_token_routing(Section& section);

}  // namespace closim::inline program
