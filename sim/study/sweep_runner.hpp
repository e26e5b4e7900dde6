// Runs a sweep's points side by side.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/study/sweep_folder.hpp"

namespace closim {

struct SweepLimits {
  std::uint32_t threads = 1;
  Bytes memory;         // for all points that run at once; a larger point runs alone
  bool forced = false;  // even if it is too large for the machine
};

// Stores each point's result or error. `on_done` is called with the number done so far, on any thread but one
// at a time.
void run_points(const ScenarioSource& source, const SweepPlan& plan, const std::vector<std::uint32_t>& points,
                const SweepFolder& folder, const SweepLimits& limits,
                const std::function<void(std::uint32_t)>& on_done);

}  // namespace closim
