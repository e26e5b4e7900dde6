// Wall-clock time, for the figures that describe a run rather than its result.
#pragma once

#include <chrono>

namespace closim::inline base {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace closim::inline base
