// A workload that is running, and how far each of its TP groups has come through its program. A group in
// lockstep (op_traits.hpp) has one more TP group, which runs the operations that its members do together.
#pragma once

#include <boost/container/flat_map.hpp>

#include "sim/executor/message_matcher.hpp"
#include "sim/executor/op_traits.hpp"
#include "sim/executor/placed_job.hpp"
#include "sim/network/partitions.hpp"
#include "workloads/program/driver.hpp"

namespace closim::inline executor {

// When an operation began and ended.
struct Interval {
  Time begin;
  Time end;
};

struct CallKey {
  SignatureId signature;
  std::uint32_t tp_rank = 0;

  auto operator<=>(const CallKey&) const = default;
};

struct CallPlan {
  TransferList list;
  PhaseId first_phase;  // invalid unless the call repeats
};

struct Submission;

struct TpGroup {
  // An operation that has some of its dependencies met.
  struct Join {
    OpId op;
    std::uint32_t missing;
    Time free;
  };

  Submission* submission;
  const Program* program;
  const OpTraits* traits;  // by operation
  TpGroup* first_sibling;  // the others follow it
  TpGroupId id;
  PartitionId partition;
  TpGroup* lockstep = nullptr;                      // of a member
  const std::vector<TpGroupId>* members = nullptr;  // of a lockstep group
  Time finish = {};
  CriticalPath critical_path = {};  // of all that has ended
  std::vector<Join> joins = {};     // by falling op
  MessageMatcher matcher = {};
  std::vector<Time> streams_busy_until = {};
  IdVector<OpId, Interval> intervals = {};  // empty unless a timeline shows this TP group
  boost::container::flat_map<CallKey, const CallPlan*> kept_plans = {};

  [[nodiscard]] TpGroup& sibling(TpGroupId other) const { return first_sibling[other.value]; }
  [[nodiscard]] const OpTraits& traits_of(OpId op) const { return traits[op.value]; }
};

struct Submission {
  const PlacedJob& job;
  std::shared_ptr<const Workload> workload;
  std::vector<TerminalId> ranks;
  Time start;
  bool loops;  // as background load, until the pass ends
  SubmissionId id = {};
  std::optional<WorkloadTraits> traits = {};
  std::vector<TpGroup> tp_groups = {};
  std::deque<TpGroup> lockstep_groups = {};
  std::uint64_t last_ops_left = 0;

  [[nodiscard]] TerminalId terminal(TpGroupId tp_group, std::uint32_t tp_rank) const {
    return ranks[tp_group.value * workload->tp_size + tp_rank];
  }
};

// An operation of one TP group, and the critical path that leads to it.
struct Step {
  TpGroup* tp_group;
  OpId op;
  CriticalPath critical_path;

  [[nodiscard]] const Submission& submission() const { return *tp_group->submission; }
  [[nodiscard]] const Op& operation() const { return tp_group->program->op(op); }
  [[nodiscard]] const OpTraits& traits() const { return tp_group->traits_of(op); }
  [[nodiscard]] TpGroupId peer() const { return tp_group->id + static_cast<std::uint32_t>(operation().peer); }
};

}  // namespace closim::inline executor
