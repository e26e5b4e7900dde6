// Collective jobs: one operation, run by all ranks together or in groups.
#pragma once

#include "workloads/collectives/rank_groups.hpp"
#include "workloads/program/work.hpp"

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

JobKind collective_kind();
std::shared_ptr<const Work> collective_work(CollectiveSpec spec);

}  // namespace closim::inline collectives
