// Divides degraded states into groups of like ones, so that one simulated step can stand for each group.
//
// Each state is a point: its worst losses of ports and of uplinks, its hosts moved and its cables down. The
// group whose points spread most, weighted by how long they last, is cut in two at its mean, until there are
// enough groups.
#pragma once

#include "sim/operations/history.hpp"

namespace closim::inline operations {

using GroupId = Id<struct StateGroupTag>;

class StateGroups {
 public:
  // Its typical state is that of one period of one seed's history.
  struct Typical {
    std::uint32_t seed = 0;
    std::size_t period = 0;
    std::uint64_t identity = 0;
    double share = 0;   // of all the simulated time, for the whole group
    bool alone = true;  // the group has no other state
  };

  // There are fewer groups than `most` only if each state has its own.
  StateGroups(std::span<const History> histories, Duration end, std::uint32_t most);

  // For each group, its median state. Like groups are neighbors.
  [[nodiscard]] const IdVector<GroupId, Typical>& typical() const { return typical_; }
  // The period may be of another history. The id is invalid if it is healthy, or if no job runs.
  [[nodiscard]] GroupId group_of(const Period& period) const;
  // The different degraded states.
  [[nodiscard]] std::uint64_t states() const { return states_; }

 private:
  // A leaf has a group. Any other node has two children, the first for the points below the cut.
  struct Node {
    GroupId group = {};
    std::size_t axis = 0;
    double cut = 0;
    std::size_t children = 0;
  };

  std::vector<Node> nodes_;
  IdVector<GroupId, Typical> typical_;
  std::uint64_t states_ = 0;
};

}  // namespace closim::inline operations
