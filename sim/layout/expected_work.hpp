// Estimates how much it takes to simulate a job.
#pragma once

#include "sim/executor/placed_job.hpp"

namespace closim::inline layout {

// In events and flows, as a pass counts them.
double expected_work(const Fabric& fabric, const PlacedJob& job);

}  // namespace closim::inline layout
