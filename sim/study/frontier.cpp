#include "sim/study/frontier.hpp"

#include <algorithm>
#include <numeric>

namespace closim::inline study {

std::vector<std::size_t> find_frontier(std::span<const Trade> trades, double least_gain) {
  std::vector<std::size_t> order(trades.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return trades[a] < trades[b]; });
  std::vector<std::size_t> frontier;
  for (const std::size_t place : order) {
    if (frontier.empty() || trades[place] == trades[frontier.back()] ||
        trades[place].time_s < trades[frontier.back()].time_s * (1 - least_gain))
      frontier.push_back(place);
  }
  return frontier;
}

}  // namespace closim::inline study
