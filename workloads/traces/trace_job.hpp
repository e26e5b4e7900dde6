// Trace jobs: a recorded run, replayed in a closed loop. Each operation starts when those that it
// waits for have ended in the simulation, not at its recorded time.
#pragma once

#include "workloads/program/work.hpp"

namespace closim::inline traces {

JobKind trace_kind();

}  // namespace closim::inline traces
