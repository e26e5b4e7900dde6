// The trades of cost against time that nothing beats.
#pragma once

#include <compare>
#include <span>
#include <vector>

namespace closim::inline study {

// A dearer point must be faster by more than a few meters of cable would make it.
constexpr double least_gain_in_time = 1e-4;

struct Trade {
  double cost_usd;
  double time_s;

  auto operator<=>(const Trade&) const = default;
};

// The places of the trades that gain that share on every cheaper one of the frontier, the cheapest first.
// Equal trades are all on it.
std::vector<std::size_t> find_frontier(std::span<const Trade> trades, double least_gain);

}  // namespace closim::inline study
