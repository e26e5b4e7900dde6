// Runs the jobs on an engine, with the runs that they are compared to: without faults, and uncontended.
#pragma once

#include "sim/setup.hpp"
#include "sim/simulation.hpp"

namespace closim {

// Fills the result's jobs, its congestion and the engine's statistics.
void run_jobs(Setup& setup, const Observer& observer, Result& result);

}  // namespace closim
