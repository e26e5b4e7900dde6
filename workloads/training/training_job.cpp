#include "workloads/training/training_job.hpp"

#include <fmt/core.h>

#include "workloads/training/stage_program.hpp"

namespace closim {
namespace {

bool tensor_groups_stay_on_nvlink(const TrainingSpec& spec, const JobContext& context) {
  const auto domain = [&](std::uint32_t rank) { return context.fabric.gpus()[context.gpus[rank]].domain; };
  for (std::uint32_t rank = 0; rank < spec.ranks; ++rank) {
    if (domain(rank) != domain(rank - rank % spec.tp)) return false;
  }
  return true;
}

}  // namespace

Workload build_workload(const TrainingSpec& spec, const JobContext& context) {
  Workload workload;
  if (tensor_groups_stay_on_nvlink(spec, context)) {
    workload.lanes = spec.tp;
  } else {
    context.warnings.push_back(fmt::format(
        "Tensor-parallel groups of {} span NVLink domains, so their traffic crosses the fabric.", spec.tp));
  }

  const CostModel costs(spec, context.host.gpu, context.scale_up);
  for (std::uint32_t stage = 0; stage < spec.pp; ++stage) {
    workload.programs.push_back(stage_program(spec, costs, stage, workload.lanes));
  }

  // A team's number has the digits tensor, context, stage and replica, lowest first.
  const std::uint32_t teams = spec.ranks / workload.lanes;
  const std::uint32_t tensor = spec.tp / workload.lanes;
  const auto stage_of = [&](std::uint32_t team) { return team / (tensor * spec.cp) % spec.pp; };
  for (std::uint32_t team = 0; team < teams; ++team) workload.program_of.add(stage_of(team));
  workload.groupings.resize(3);
  workload.groupings[data_grouping] =
      Grouping::by(teams, [&](std::uint32_t team) { return stage_of(team) * tensor + team % tensor; });
  workload.groupings[context_grouping] = Grouping::by(
      teams, [&](std::uint32_t team) { return team / (tensor * spec.cp) * tensor + team % tensor; });
  workload.groupings[tensor_grouping] =
      Grouping::by(teams, [&](std::uint32_t team) { return team / tensor; });
  return workload;
}

}  // namespace closim
