// Parts of a scenario's YAML, drawn inside a property.
#pragma once

#include <string>
#include <vector>

namespace closim::tests {

std::string draw_one(const std::vector<std::string>& choices);

struct RandomFabric {
  std::string yaml;  // the `fabric` key
  std::uint32_t gpus;
};

// Two or three tiers, with parallel cables, rails, planes and NVLink racks at times. All cables are equally
// long.
RandomFabric draw_fabric(bool non_blocking = false);
// The keys `network` and `seed`.
std::string draw_network(const std::vector<std::string>& routings);
// The key `faults`. Any timed ones strike within `within_us`.
std::string draw_faults(std::uint32_t within_us = 0);

// Each gives one item of `jobs`, with a placement, for at most `gpus` ranks.
std::string draw_training(std::uint32_t gpus, const std::string& placement = "");
std::string draw_traffic(std::uint32_t gpus, const std::string& placement = "");
// Enough unequal flows at once that most share a link with most others.
std::string draw_dense_traffic(std::uint32_t gpus);

}  // namespace closim::tests
