// Writes the program that every rank of one pipeline stage runs.
#pragma once

#include "workloads/program.hpp"
#include "workloads/training/cost_model.hpp"

namespace closim {

// The groupings that a training program's collectives name.
enum TrainingGrouping : std::uint32_t { data_grouping, context_grouping, tensor_grouping };

// With `lanes` equal to TP, tensor-parallel traffic is folded into compute; with 1, it is simulated.
Program stage_program(const TrainingSpec& spec, const CostModel& costs, std::uint32_t stage,
                      std::uint32_t lanes);

}  // namespace closim
