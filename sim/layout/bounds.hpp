// Lower bounds on a layout's step time, and the work that simulating it would take.
#pragma once

#include "sim/layout/layout_space.hpp"

namespace closim::inline layout {

struct BoundedLayout {
  double bound_s;  // on its step time
  Layout layout;

  auto operator<=>(const BoundedLayout&) const = default;
};

// All of the space's layouts, the lowest bound first.
std::vector<BoundedLayout> bound_by_compute(const LayoutSpace& space, const Cluster& cluster);

// The time of each call alone, by a hash of the call and its GPUs.
using CallTimes = std::unordered_map<std::uint64_t, Time>;

// Work is counted in the unit of placing one GPU or walking one operation. This is for each GPU of a call
// that is simulated, from profiles of large searches.
constexpr std::uint64_t work_per_probed_gpu = 20;

struct PipelineBound {
  Time time = {};
  bool tight = false;        // it counts every call
  CallTimes new_calls = {};  // that had to be simulated
  std::uint64_t work = 0;    // that it took
};

// It simulates no call if the known ones alone give a bound of `enough`. The job need not be tuned, and
// `host` is the one that it sees.
PipelineBound bound_pipeline(const Cluster& cluster, const HostSpec& host, const PlacedJob& job,
                             const CallTimes& known, Time enough);

}  // namespace closim::inline layout
