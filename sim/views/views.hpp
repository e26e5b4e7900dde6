// What a result keeps of its cluster and its main pass, so that any part of the fabric can be drawn later.
#pragma once

#include "sim/executor/link_loads.hpp"
#include "sim/network/cluster.hpp"

namespace closim::inline views {

struct Views {
  Cluster cluster;
  std::optional<LinkLoads> loads = {};  // none if no job ran
  Time start = {};                      // of the first job
  Time span = {};                       // from then to the last job's end
};

}  // namespace closim::inline views
