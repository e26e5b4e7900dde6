#include "sim/executor/pending_collectives.hpp"

namespace closim::inline executor {

CollectiveId PendingCollectives::open(std::span<const std::uint32_t> communicators) {
  const CollectiveId id = pool_.acquire();
  pool_[id].communicators.assign(communicators.begin(), communicators.end());
  pool_[id].arrived.clear();
  pool_[id].critical_path = {};
  return id;
}

CollectiveId PendingCollectives::arrive(const Step& step, Time now) {
  const Submission& submission = step.submission();
  const Op& op = step.operation();
  const Grouping& grouping = submission.workload->groupings[op.grouping];
  const std::uint32_t own = grouping.group_of[step.tp_group->id];
  std::span<const std::uint32_t> communicators(&own, 1);
  std::size_t expected = grouping.members[own].size();
  if (submission.gangs != nullptr) {
    const WorkloadTraits& traits = submission.traits.value();
    const Meeting& meeting = traits.meetings[op.grouping][traits.meeting_of[op.grouping][own]];
    communicators = meeting.communicators;
    expected = meeting.gangs;
  }
  const Key key{submission.id.value, op.grouping, communicators.front(), op.tag};
  CollectiveId unlisted;
  CollectiveId& listed = expected > 1 ? waiting_[key] : unlisted;
  if (!listed.valid()) listed = open(communicators);
  const CollectiveId id = listed;
  PendingCollective& collective = pool_[id];
  const Time earlier_free = collective.critical_path.free;
  collective.critical_path = step.critical_path;
  collective.critical_path.join(earlier_free, now);
  collective.arrived.emplace_back(step.tp_group, step.op);
  if (collective.arrived.size() < expected) return {};
  if (expected > 1) waiting_.erase(key);
  collective.started = now;
  collective.parts_left = size32(communicators) * submission.workload->tp_size;
  return id;
}

std::vector<const PendingCollective*> PendingCollectives::incomplete() const {
  std::vector<const PendingCollective*> found;
  found.reserve(waiting_.size());
  for (const auto& [key, id] : std::map(waiting_.begin(), waiting_.end())) found.push_back(&pool_[id]);
  return found;
}

}  // namespace closim::inline executor
