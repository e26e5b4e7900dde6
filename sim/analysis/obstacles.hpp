// Tells a design that cannot be built or run from one that merely has warnings. No search calls such a design
// the best.
#pragma once

#include "sim/network/impossible_hardware.hpp"

namespace closim::inline analysis {

// That a job does not fit in memory, that its framework refuses it, or that a part does not exist.
inline bool is_obstacle(const Warning& warning) {
  return find_name(warning.code,
                   {"gpu-memory", "framework-refuses", "switch-past-limits", impossible_hardware})
      .has_value();
}

// Empty if there is none.
inline std::string first_obstacle(const Warnings& warnings) {
  const auto found = std::ranges::find_if(warnings, is_obstacle);
  return found == warnings.end() ? "" : found->text;
}

inline std::vector<std::string> obstacles_among(const Warnings& warnings) {
  std::vector<std::string> obstacles;
  for (const Warning& warning : warnings) {
    if (is_obstacle(warning)) obstacles.push_back(warning.text);
  }
  return obstacles;
}

}  // namespace closim::inline analysis
