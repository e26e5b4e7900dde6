// Collective jobs: one operation, run by all ranks together or in groups.
#pragma once

#include "base/section.hpp"
#include "workloads/collectives/rank_groups.hpp"
#include "workloads/program/job_context.hpp"
#include "workloads/program/program.hpp"

namespace closim::inline collectives {

struct CollectiveSpec {
  std::uint32_t ranks = 0;
  std::uint32_t group = 0;
  Collective collective;
  Bytes size;
  double skew = 1;
  TokenRouting routing = {};
  std::uint32_t stride = 1;
  std::uint32_t block = 1;

  [[nodiscard]] RankGroups groups() const { return {group, stride, block}; }
};

const Schema& collective_schema();
// `offered` is the number of ranks if the job states none.
CollectiveSpec read_collective(Section section, std::uint32_t offered, std::uint32_t gpus_per_domain);
Workload build_workload(const CollectiveSpec& spec, const JobContext& context);

}  // namespace closim::inline collectives
