// How a job ended, and the timelines of the TP groups that were watched.
#pragma once

#include <span>

#include "sim/executor/tp_group.hpp"

namespace closim::inline executor {

struct JobEnd {
  Time finish;
  CriticalPath critical_path;
  bool canceled = false;
  std::vector<std::pair<TpGroupId, IdVector<OpId, Interval>>> watched = {};
};

// Has up to `most` of a job's TP groups keep their intervals.
void watch(std::span<TpGroup> tp_groups, std::uint32_t most);

JobEnd end_of(const PlacedJob& job, std::span<const TpGroup> tp_groups);

}  // namespace closim::inline executor
