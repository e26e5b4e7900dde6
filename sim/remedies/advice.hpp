// The changes to a scenario that may win back the time that its run lost.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/scenario/scenario.hpp"

namespace closim::inline remedies {

// Each has only its name and its settings. Some may not be possible.
std::vector<Remedy> advise(const Scenario& scenario, const Result& result);

}  // namespace closim::inline remedies
