// Collectives in progress. One starts when its last member arrives, and ends when all its TP ranks have.
#pragma once

#include "base/hash.hpp"
#include "base/pool.hpp"
#include "sim/executor/tp_group.hpp"

namespace closim::inline executor {

using CollectiveId = Id<struct CollectiveTag>;

struct PendingCollective {
  const std::vector<TpGroupId>* members = nullptr;
  std::vector<std::pair<TpGroup*, OpId>> arrived;
  CriticalPath critical_path;
  Time started;
  std::uint32_t tp_ranks_left = 0;

  [[nodiscard]] const Submission& submission() const { return *arrived.front().first->submission; }
  // Groups and their TP ranks start in different members' partitions, so that those share the work of routing
  // them, and the memory that keeps their routes.
  [[nodiscard]] TpGroup& starter_of(std::uint32_t tp_rank) const {
    const std::size_t offset = hash(members->front().value, members->size()) % members->size();
    return arrived.front().first->sibling(
        (*members)[(tp_rank * members->size() + offset) / submission().workload->tp_size]);
  }
  [[nodiscard]] const Op& operation() const {
    return arrived.front().first->program->op(arrived.front().second);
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
  using Key =
      std::tuple<SubmissionId, std::uint32_t, std::uint32_t, std::uint32_t>;  // grouping, group and tag

  Pool<CollectiveId, PendingCollective> pool_;
  std::map<Key, CollectiveId> waiting_;
};

}  // namespace closim::inline executor
