// How far one team has come through its program.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/executor/placed_job.hpp"
#include "sim/executor/trail.hpp"

namespace closim {

struct Team {
  // An operation that has some of its dependencies met.
  struct Join {
    OpId op;
    std::uint32_t missing;
    Time free;
  };
  // A message that no one has asked for yet, or a receive that waits for its message.
  struct Letter {
    TeamId sender;  // invalid for a signal
    std::uint32_t tag;
    OpId receive;  // invalid for a message
    Trail trail;
  };

  const PlacedJob* job;
  const Program* program;
  TeamId id;
  PartitionId home;
  Time finish = {};
  Trail trail = {};  // of all that has ended
  std::vector<Join> joins = {};
  std::vector<Letter> mailbox = {};
};

// An operation of one team, and the trail that leads to it.
struct Step {
  Team* team;
  OpId op;
  Trail trail;

  [[nodiscard]] const Op& operation() const { return team->program->op(op); }
};

}  // namespace closim
