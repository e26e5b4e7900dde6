// Training as a kind of job: which ranks form which groups, and which stage's program each runs.
#pragma once

#include "workloads/program/work.hpp"
#include "workloads/training/pass_tasks.hpp"

namespace closim::inline training {

// All-reduces among consecutive ranks of one NVLink domain meet no other traffic, and need no simulation.
FoldedAllreduces fold_allreduces(const TrainingSpec& spec, const JobContext& context);

Workload build_workload(const TrainingSpec& spec, const JobContext& context);

JobKind training_kind();
std::shared_ptr<const Work> training_work(TrainingSpec spec);

}  // namespace closim::inline training
