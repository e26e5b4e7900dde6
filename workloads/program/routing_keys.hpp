// The scenario keys that say how tokens pick their experts. A model has them, and so has an all-to-allv.
#pragma once

#include "base/section.hpp"
#include "workloads/program/token_routing.hpp"

namespace closim::inline program {

// Appends experts, top_k, expert_groups and top_groups.
std::vector<Key> with_routing_keys(std::vector<Key> keys);

// For a section with at least one expert.
TokenRouting read_token_routing(Section& section);

}  // namespace closim::inline program
