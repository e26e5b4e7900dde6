// How fast each job runs in each degraded state, from passes of the flow engine.
#pragma once

#include "sim/operations/state_groups.hpp"

namespace closim::inline operations {

// Unless the spec sets their number, it times more and more states, until the error is small or the passes
// would take too long.
class StepSpeeds {
 public:
  StepSpeeds(const Operations& operations, std::span<const History> histories,
             const std::function<void(double done)>& on_progress, Warnings& warnings);

  // For each period of a history: the job's healthy step time over its step time then, and at most 1.
  [[nodiscard]] std::vector<double> of(const History& history, JobId job) const;
  [[nodiscard]] const StateGroups& groups() const { return groups_; }
  // The standard error that sharing one time in a group adds to goodput, as a share of it.
  [[nodiscard]] double error() const;

 private:
  void time_groups(std::span<const History> histories, const std::function<void(double done)>& on_progress,
                   Warnings& warnings);
  [[nodiscard]] const IdVector<JobId, double>& speeds_in(GroupId group) const {
    return speeds_.at(groups_.typical()[group].identity);
  }

  const Operations& operations_;
  StateGroups groups_;
  std::unordered_map<std::uint64_t, IdVector<JobId, double>> speeds_;  // by the state's identity
};

}  // namespace closim::inline operations
