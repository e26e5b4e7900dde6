// The machine that closim runs on: its memory and its clock.
#pragma once

#include <chrono>

#include "base/units.hpp"

namespace closim::inline base {

// The least memory limit of this process's control groups, of either version. `root` holds proc/ and sys/.
std::optional<Bytes> control_group_limit(const std::filesystem::path& root);

// The least of the physical memory, the control group's limit and the process's own.
Bytes machine_memory();

// Makes an allocation that would take the process past this throw std::bad_alloc, where the kernel would kill
// it later.
void limit_memory(Bytes most);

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
