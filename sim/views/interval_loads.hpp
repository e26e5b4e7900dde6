// Each link's bytes in each stretch of a run's time.
#pragma once

#include "sim/run/run_spec.hpp"
#include "sim/views/views.hpp"

namespace closim::inline views {

// The run's time in 32 equal parts.
Intervals intervals_of(const Views& views);

// Makes the flow engine's main pass again, since a result keeps only each link's sum.
LinkLoads count_by_interval(const Views& views, const RunSpec& spec, const CancelFlag& cancel,
                            const std::function<void(double done)>& on_progress);

}  // namespace closim::inline views
