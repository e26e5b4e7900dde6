// Explains the time at which an operation ends. A trail follows each chain of dependencies, and splits the
// clock into the time it would show if communication were free and the delay that each purpose has added.
#pragma once

#include <array>

#include "workloads/program.hpp"

namespace closim {

struct Trail {
  Time free;
  std::array<float, purpose_names.size()> delay = {};  // in picoseconds

  void add_delay(Purpose purpose, Time time) {
    delay[static_cast<std::size_t>(purpose)] += static_cast<float>(time.value);
  }

  // This trail, which is the last to arrive, meets one whose free clock is `other_free`. Delay that the
  // other's work would have hidden is not counted.
  void meet(Time other_free, Time now) {
    if (other_free <= free) return;
    const auto kept = static_cast<float>((now - other_free) / (now - free));
    for (float& part : delay) part *= kept;
    free = other_free;
  }
};

}  // namespace closim
