// Follows one job through a history, and says where each second went.
#pragma once

#include "sim/operations/checkpoints.hpp"
#include "sim/operations/history.hpp"

namespace closim::inline operations {

// `speeds` has one for each period. Work that is not yet saved at the end of the duration counts as useful.
TimeAccount account_time(const History& history, JobId job, std::span<const double> speeds,
                         const CheckpointCycle& cycle, Duration duration);

}  // namespace closim::inline operations
