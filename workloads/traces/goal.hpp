// GOAL text, as LogGOPSim and ATLAHS write it: each rank's sends, receives and computes, and what they wait
// for.
#pragma once

#include "workloads/traces/trace.hpp"

namespace closim {

Trace read_goal(const TraceRequest& request);

}  // namespace closim
