// Explains the time at which an operation ends. A critical path follows each chain of dependencies, and
// splits the clock into the time it would show if communication were free and the delay that each purpose has
// added.
#pragma once

#include "workloads/program/program.hpp"

namespace closim::inline executor {

struct CriticalPath {
  struct Wait {
    const Op* op = nullptr;
    float picoseconds = 0;
    LinkId link = {};  // that held it back the most, if the engine knows
  };

  Time free;
  std::array<float, purpose_names.size()> delay = {};  // in picoseconds
  std::array<Wait, 3> longest = {};                    // of different purposes

  void add_delay(Purpose purpose, Time time) {
    delay[static_cast<std::size_t>(purpose)] += static_cast<float>(time.value);
  }

  void add_wait(const Op& op, Time time, LinkId link) {
    add_delay(op.purpose, time);
    Wait* slot = longest.data();
    for (Wait& wait : longest) {
      if (wait.op == nullptr || wait.op->purpose == op.purpose) {
        slot = &wait;
        break;
      }
      if (wait.picoseconds < slot->picoseconds) slot = &wait;
    }
    if (const auto picoseconds = static_cast<float>(time.value); picoseconds > slot->picoseconds)
      *slot = {&op, picoseconds, link};
  }

  // This critical path, which is the last to arrive, meets one whose free clock is `other_free`. Delay that
  // the other's work would have hidden is not counted.
  void join(Time other_free, Time now) {
    if (other_free <= free) return;
    const auto kept = static_cast<float>((now - other_free) / (now - free));
    for (float& part : delay) part *= kept;
    for (Wait& wait : longest) wait.picoseconds *= kept;
    free = other_free;
  }
};

}  // namespace closim::inline executor
