// What a result keeps of its cluster and its main pass, so that any part of the fabric can be drawn later.
#pragma once

#include "sim/run/run_spec.hpp"

namespace closim::inline views {

struct Views {
  Cluster cluster;
  std::optional<LinkLoads> loads = {};  // none if no job ran
  Time start = {};                      // of the first job
  Time span = {};                       // from then to the last job's end
};

// The run's time in 32 equal parts.
Intervals intervals_of(const Views& views);

// Makes the flow engine's main pass again, since a result keeps only each link's sum.
LinkLoads count_by_interval(const Views& views, const RunSpec& spec, const CancelFlag& cancel,
                            const std::function<void(double done)>& on_progress);

}  // namespace closim::inline views
