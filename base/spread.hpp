// The mean and the spread of some numbers, such as one figure over several seeds.
#pragma once

#include "base/ids.hpp"

namespace closim::inline base {

struct Spread {
  Spread() = default;
  // There must be at least one.
  explicit Spread(std::span<const double> numbers)
      : count(size32(numbers)),
        mean(std::accumulate(numbers.begin(), numbers.end(), 0.0) / count),
        least(std::ranges::min(numbers)),
        most(std::ranges::max(numbers)) {
    double squares = 0;
    for (const double number : numbers) squares += (number - mean) * (number - mean);
    if (least < most) deviation = std::sqrt(squares / (count - 1));
  }

  [[nodiscard]] bool overlaps(const Spread& other) const {
    return least <= other.most && other.least <= most;
  }

  std::uint32_t count = 0;
  double mean = 0;
  double least = 0;
  double most = 0;
  double deviation = 0;  // the standard deviation
};

}  // namespace closim::inline base
