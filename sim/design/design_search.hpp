// Finds the designs with the best trade of cost against time. docs/design.md gives the method.
#pragma once

#include "sim/design/design_space.hpp"
#include "sim/study/ranking.hpp"

namespace closim::inline design {

struct DesignResult {
  DesignSpace space;  // with each design's status
  std::string time_name;
  double resolution = 0;
  std::vector<std::size_t> frontier = {};  // the cheapest first
  std::optional<std::size_t> chosen = {};  // none if nothing meets the limits
  TokenRanking by_token_cost = {};         // of the designs that were simulated and meet the limits

  [[nodiscard]] bool on_frontier(std::size_t design) const {
    return std::ranges::count(frontier, design) > 0;
  }
};

// Without limits, the chosen design is the cheapest within this share of the fastest.
constexpr double design_tolerance = 0.02;

DesignResult search_designs(DesignSpace space, Study& study);

}  // namespace closim::inline design
