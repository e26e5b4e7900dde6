// MPI one-sided jobs: each rank gets a block from, or puts one to, each of its next k ranks.
#pragma once

#include <cstdint>
#include <optional>

#include "base/section.hpp"
#include "workloads/program/job_context.hpp"
#include "workloads/program/program.hpp"

namespace closim::inline traffic {

struct OneSidedSpec {
  std::uint32_t ranks = 0;
  std::uint32_t neighbors = 1;
  Bytes size;
  bool get = true;
  std::optional<std::uint8_t> broadcast = {};  // the algorithm, if blocks are broadcast instead
};

const Schema& one_sided_schema();

// `offered` is the number of ranks if the job states none.
OneSidedSpec read_one_sided(Section section, std::uint32_t offered);

Workload build_workload(const OneSidedSpec& spec, const JobContext& context);

}  // namespace closim::inline traffic
