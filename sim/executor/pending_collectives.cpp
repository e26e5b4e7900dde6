#include "sim/executor/pending_collectives.hpp"

namespace closim::inline executor {

CollectiveId PendingCollectives::arrive(const Step& step, Time now) {
  const Workload& workload = *step.submission().workload;
  const Op& op = step.operation();
  const Grouping& grouping = workload.groupings[op.grouping];
  const std::uint32_t group = grouping.group_of[step.tp_group->id];
  const auto [entry, first] = waiting_.try_emplace(Key{step.submission().id, op.grouping, group, op.tag});
  if (first) entry->second = pool_.acquire();
  const CollectiveId id = entry->second;
  PendingCollective& collective = pool_[id];
  if (first) {
    collective.members = &grouping.members[group];
    collective.arrived.clear();
    collective.critical_path = {};
  }
  const Time earlier_free = collective.critical_path.free;
  collective.critical_path = step.critical_path;
  collective.critical_path.join(earlier_free, now);
  collective.arrived.emplace_back(step.tp_group, step.op);
  // A lockstep group arrives for all its members.
  if (step.tp_group->members == nullptr && collective.arrived.size() < collective.members->size()) return {};
  CLOSIM_ASSERT(collective.arrived.size() <= collective.members->size());
  waiting_.erase(entry);
  collective.started = now;
  collective.tp_ranks_left = workload.tp_size;
  return id;
}

std::vector<const PendingCollective*> PendingCollectives::incomplete() const {
  std::vector<const PendingCollective*> found;
  found.reserve(waiting_.size());
  for (const auto& [key, id] : waiting_) found.push_back(&pool_[id]);
  return found;
}

}  // namespace closim::inline executor
