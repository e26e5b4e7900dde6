// Simulates the likeliest remedies for the time that a run lost.
#pragma once

#include "sim/study/study.hpp"

namespace closim::inline remedies {

// Each has only its name and its settings. Some may not be possible.
std::vector<Remedy> advise(const Scenario& scenario, const Result& result);

// `scenario` was read from `source`, and `result` is its own. A remedy that cannot be built or run, or that
// would resize a job, is left out. Those that do most for the job that suffers most come first.
std::vector<Remedy> try_remedies(const ScenarioSource& source, const Scenario& scenario, const Result& result,
                                 Study& study);

// Against the jobs' best times in `result`.
double worst_slowdown_after(const Remedy& remedy, const Result& result);

}  // namespace closim::inline remedies
