// Runs a sweep's points side by side.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/sweep/sweep_folder.hpp"

namespace closim::inline sweep {

struct SweepLimits {
  std::uint32_t threads = 1;
  Bytes memory;         // for all points that run at once; a larger point runs alone
  bool forced = false;  // even if it is too large for the machine
};

// Takes a point's result, or an object with the `error` that it ended in. Several threads may call it at
// once.
using StorePoint = std::function<void(std::uint32_t point, const Json& result)>;

inline StorePoint store_in(SweepFolder& folder) {
  return [&folder](std::uint32_t point, const Json& result) { folder.store(point, result); };
}

// `on_done` is called with the number done so far, on any thread but one at a time.
void run_points(const ScenarioSource& source, const SweepPlan& plan, const std::vector<std::uint32_t>& points,
                const StorePoint& store, const SweepLimits& limits,
                const std::function<void(std::uint32_t)>& on_done);

}  // namespace closim::inline sweep
