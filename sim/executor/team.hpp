// How far one team has come through its program.
#pragma once

#include <vector>

#include "sim/executor/mailbox.hpp"
#include "sim/executor/placed_job.hpp"
#include "sim/partitions.hpp"

namespace closim {

// When an operation began and ended.
struct Interval {
  Time begin;
  Time end;
};

struct Team {
  // An operation that has some of its dependencies met.
  struct Join {
    OpId op;
    std::uint32_t missing;
    Time free;
  };

  const PlacedJob* job;
  const Program* program;
  TeamId id;
  PartitionId home;
  Time finish = {};
  Trail trail = {};              // of all that has ended
  std::vector<Join> joins = {};  // by falling op
  Mailbox mailbox = {};
  std::vector<Time> streams_busy_until = {};
  IdVector<OpId, Interval> intervals = {};  // empty unless a timeline shows this team
};

// An operation of one team, and the trail that leads to it.
struct Step {
  Team* team;
  OpId op;
  Trail trail;

  [[nodiscard]] const Op& operation() const { return team->program->op(op); }
};

}  // namespace closim
