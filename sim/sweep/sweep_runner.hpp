// Runs a sweep's points side by side.
#pragma once

#include "sim/study/study.hpp"
#include "sim/sweep/sweep_table.hpp"

namespace closim::inline sweep {

// Takes the document's `sweep` block out of it, and adds these axes and so many seeds.
SweepPlan plan_sweep(Value& document, const std::vector<SweepAxis>& axes, std::optional<std::uint32_t> seeds);

// `memory` is for all the points that run at once; a larger point runs alone.
SweepTable run_sweep(const ScenarioSource& source, const SweepPlan& plan, Bytes memory, Study& study);

}  // namespace closim::inline sweep
