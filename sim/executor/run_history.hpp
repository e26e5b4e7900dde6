// How a run went over time: the load on each tier, and how long its transfers took.
#pragma once

#include "workloads/program/program.hpp"

namespace closim::inline executor {

class RunHistory {
 public:
  RunHistory(std::size_t tiers, Time start) : start_(start), bytes_(tiers) {}

  void carry(std::size_t tier, Time from, Time to, double bytes_per_second);
  void complete(Purpose purpose, Time duration, std::uint64_t transfers = 1);
  void add(RunHistory other);

  // The run's end is not known at its start, so the intervals double whenever they fall short of it.
  static constexpr std::size_t intervals = 256;
  [[nodiscard]] Time start() const { return start_; }
  [[nodiscard]] Time interval() const { return interval_; }
  [[nodiscard]] const std::vector<std::array<double, intervals>>& bytes() const { return bytes_; }

  // By purpose: the number of transfers that took each time, which is rounded down by at most 1%.
  using Durations = std::map<Time, std::uint64_t>;
  [[nodiscard]] const std::map<Purpose, Durations>& durations() const { return durations_; }

 private:
  void double_interval();

  Time start_;
  Time interval_{1};
  std::vector<std::array<double, intervals>> bytes_;  // by tier
  std::map<Purpose, Durations> durations_;
};

}  // namespace closim::inline executor
