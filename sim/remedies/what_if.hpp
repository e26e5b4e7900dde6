// Simulates the likeliest remedies for the time that a run lost.
#pragma once

#include <functional>

#include "sim/analysis/result.hpp"
#include "sim/scenario/scenario.hpp"

namespace closim::inline remedies {

// `scenario` was read from `source`, and `result` is its own. A remedy that cannot be built or run, or that
// would resize a job, is left out. Those that do most for the job that suffers most come first.
std::vector<Remedy> try_remedies(ScenarioSource source, const Scenario& scenario, const Result& result,
                                 const std::function<void(double done)>& on_progress);

// Against the jobs' best times in `result`.
double worst_slowdown_after(const Remedy& remedy, const Result& result);

}  // namespace closim::inline remedies
