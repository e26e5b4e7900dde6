// Training as a kind of job.
#pragma once

#include "workloads/program/work.hpp"
#include "workloads/training/training_spec.hpp"

namespace closim::inline training {

JobKind training_kind();
std::shared_ptr<const Work> training_work(TrainingSpec spec);

}  // namespace closim::inline training
