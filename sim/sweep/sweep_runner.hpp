// Runs a sweep's points side by side.
#pragma once

#include "sim/study/study.hpp"
#include "sim/sweep/sweep_table.hpp"

namespace closim::inline sweep {

// Takes the document's `sweep` block out of it, and adds these axes and so many seeds.
SweepPlan plan_sweep(Value& document, const std::vector<SweepAxis>& axes, std::optional<std::uint32_t> seeds);

// `memory` is for all the points that run at once; a larger point runs alone.
SweepTable run_sweep(const ScenarioSource& source, const SweepPlan& plan, Bytes memory, Study& study);

struct SweepInputs {
  std::vector<std::filesystem::path> files;
  // By point: closim's version, and a hash of the files that the point reads.
  std::vector<std::string> fingerprints;
};

// A mistake that every point has, such as an unknown key, is thrown as bad input, and makes no table of
// failures.
SweepInputs find_inputs(const ScenarioSource& source, const SweepPlan& plan);

}  // namespace closim::inline sweep
