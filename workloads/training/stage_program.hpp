// Writes the program that every rank of one pipeline stage runs.
#pragma once

#include "workloads/training/op_writer.hpp"
#include "workloads/training/pass_tasks.hpp"

namespace closim::inline training {

// What all stages of a job share.
struct StageSetting {
  const TrainingSpec& spec;
  const CostModel& costs;
  std::uint32_t stride;  // in TP groups, to the next stage
  FoldedAllreduces folded;
  CommunicationSms sms;
};

// In the programs of all stages, roughly.
double operations_in(const TrainingSpec& spec);

Program stage_program(const StageSetting& setting, std::uint32_t stage);

}  // namespace closim::inline training
