// The files that a sweep reads, and what tells whether a stored point still holds.
#pragma once

#include "sim/scenario/scenario.hpp"
#include "sim/scenario/sweep_plan.hpp"
#include "sim/study/study_folder.hpp"

namespace closim::inline sweep {

struct SweepInputs {
  std::vector<std::filesystem::path> files;
  // By point: closim's version, and a hash of the files that the point reads.
  std::vector<std::string> fingerprints;
};

// A mistake that every point has, such as an unknown key, is thrown as bad input, and makes no table of
// failures.
SweepInputs find_inputs(const ScenarioSource& source, const SweepPlan& plan);

}  // namespace closim::inline sweep
