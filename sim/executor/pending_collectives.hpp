// Collectives in progress. One starts when its last member arrives, and ends when all its *parts* have. It
// has a part for each TP rank of each communicator.
#pragma once

#include <boost/container_hash/hash.hpp>

#include "base/hash.hpp"
#include "base/pool.hpp"
#include "sim/executor/tp_group.hpp"

namespace closim::inline executor {

using CollectiveId = Id<struct CollectiveTag>;

struct PendingCollective {
  std::vector<std::uint32_t> communicators;  // several only where gangs meet
  std::vector<std::pair<TpGroup*, OpId>> arrived;
  CriticalPath critical_path;
  Time started;
  std::uint32_t parts_left = 0;

  [[nodiscard]] const Submission& submission() const { return *arrived.front().first->submission; }
  [[nodiscard]] const Op& operation() const {
    return arrived.front().first->program->op(arrived.front().second);
  }
  [[nodiscard]] std::uint32_t tp_rank_of(std::uint32_t part) const {
    return part % submission().workload->tp_size;
  }
  [[nodiscard]] const std::vector<TpGroupId>& members_of(std::uint32_t part) const {
    const Workload& workload = *submission().workload;
    return workload.groupings[operation().grouping].members[communicators[part / workload.tp_size]];
  }
  // The parts start in different members' partitions, so that those share the work of routing them, and the
  // memory that keeps their routes.
  [[nodiscard]] TpGroup& starter_of(std::uint32_t part) const {
    const std::vector<TpGroupId>& members = members_of(part);
    const std::size_t offset = pick(hash(members.front().value, members.size()), size32(members));
    return arrived.front().first->sibling(
        members[(tp_rank_of(part) * members.size() + offset) / submission().workload->tp_size]);
  }
};

class PendingCollectives {
 public:
  // Returns the collective if this was the last member that it waited for.
  CollectiveId arrive(const Step& step, Time now);
  void release(CollectiveId id) { pool_.release(id); }
  PendingCollective& operator[](CollectiveId id) { return pool_[id]; }

  // Those that still lack a member.
  [[nodiscard]] std::vector<const PendingCollective*> incomplete() const;

 private:
  using Key = std::array<std::uint32_t, 4>;  // submission, grouping, first communicator and tag

  CollectiveId open(std::span<const std::uint32_t> communicators);

  Pool<CollectiveId, PendingCollective> pool_;
  std::unordered_map<Key, CollectiveId, boost::hash<Key>> waiting_;
};

}  // namespace closim::inline executor
