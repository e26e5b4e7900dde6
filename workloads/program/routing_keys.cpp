// The scenario keys that say how tokens pick their experts. A model has them, and so has an all-to-allv.
#include "workloads/program/token_routing.hpp"

namespace closim::inline program {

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
