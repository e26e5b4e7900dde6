// An exact, incremental solver for weighted max-min fair rates. It knows nothing of time or of networks.
//
// It keeps each flow's bottleneck and each link's fair share, and takes the cheapest way to update them. A
// flow that disturbs no other takes what its links have to spare. Otherwise links are leveled one at a time
// (relaxation.hpp), or, when that costs more, filled afresh (filling.hpp). When most events change most
// rates, it fills by bottleneck (dense_filling.hpp).
//
// Variables and links each have a partition. Threads may add and remove variables of different partitions at
// once, and the rates do not depend on how the threads interleave.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/flow/dense_filling.hpp"
#include "sim/flow/relaxation.hpp"
#include "sim/flow/sharing.hpp"

namespace closim::flow {

class MaxMin {
 public:
  // With no `partitions`, everything is in one partition.
  explicit MaxMin(const IdVector<LinkId, double>& capacities,
                  const IdVector<LinkId, PartitionId>& link_partitions = {}, std::uint32_t partitions = 1);

  // The caller owns the variable. It must stay in place, with its uses and limits left to the solver, from
  // add() until the solve() after its remove(), and it cannot be added and removed between two solves.
  void add(Variable& variable, PartitionId partition);
  void remove(Variable& variable);

  // `touched` holds the partitions of the variables added or removed since the last call.
  void solve(PartitionSet touched);
  Changes& changes() { return changes_; }

  // Both between a solve() and the next change. The second is for a link with no members.
  [[nodiscard]] std::span<const Member> members(LinkId link) const {
    return {links_[link].members.data(), links_[link].members.size()};
  }
  void set_capacity(LinkId link, double capacity) { links_[link].capacity = capacity; }

  // If it is allowed to, a solve() may begin or end dense filling. While that lasts, a variable's rate is the
  // level of its bottleneck, and only a new bottleneck counts as a change.
  void allow_dense() { dense_allowed_ = true; }
  [[nodiscard]] bool dense() const { return dense_.has_value(); }
  [[nodiscard]] std::span<const LinkId> bottlenecks() const { return dense_.value().bottlenecks(); }
  [[nodiscard]] double level(LinkId link) const { return links_[link].level; }
  // Between a solve() and the next change. All the variables get their rates, and count as changed.
  void end_dense();

 private:
  // It spares the link's thread from reading the variable, which is in another core's cache.
  struct LinkUpdate {
    enum Kind : std::uint32_t { attach, detach, detach_limited };

    Variable* variable;
    double amount;  // the weight to attach, or the load to detach
    LinkId link;
    std::uint32_t use : 30;
    Kind kind : 2;
  };
  struct alignas(64) PartitionState {
    IdVector<PartitionId, std::vector<LinkUpdate>> updates;  // by the link's partition
    PartitionSet updates_for;
    std::size_t update_count = 0;
    std::vector<Variable*> added;    // since the last solve
    std::vector<Variable*> capped;   // of those
    std::vector<Variable*> removed;  // that wait for the next solve
    std::vector<LinkId> spare_caps;
    std::vector<LinkId> freed;  // links with spare capacity for the variables that they limit
    std::uint64_t uses = 0;
  };

  void add_caps(PartitionState& state);
  void attach_own(Variable& variable, LinkId link, double weight);
  LinkId detach_own(Variable& variable);
  void detach(Variable& variable);
  static LinkUpdate update_for(Variable& variable, std::uint32_t use, bool attach);
  void post_updates(Variable& variable, bool attach);
  void apply_update(const LinkUpdate& update);
  void apply_updates(std::vector<LinkUpdate>& updates);
  bool admit_without_disturbing(Variable& variable);
  void rebalance(PartitionSet partitions);
  bool try_relaxation(std::uint64_t uses);
  void consider_dense(double visits);
  void fill_densely(PartitionSet partitions);
  [[nodiscard]] std::uint64_t uses() const;

  SharedLinks links_;
  IdVector<LinkId, std::uint8_t> partition_of_;  // apart from the links, so that reading it never contends
  std::map<ConnectionKey, LinkId> limit_links_;
  IdVector<PartitionId, PartitionState> states_;
  Changes changes_;
  Relaxation relaxation_;
  std::vector<Variable*> added_;
  std::vector<LinkId> unbalanced_;
  std::uint32_t backoff_ = 0;  // solves to do afresh after relaxation last ran over its budget
  std::uint32_t backoff_left_ = 0;

  bool dense_allowed_ = false;
  std::optional<DenseFilling> dense_;
  // The visits that dense filling would have saved of late, or while it lasts, those that it has wasted.
  double lead_ = 0;
};

}  // namespace closim::flow
