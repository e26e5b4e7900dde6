// Times the jobs in another placement, for the diagnosis.
#pragma once

#include <mutex>

#include "sim/analysis/uncontended.hpp"

namespace closim::inline analysis {

// Nothing if the jobs cannot finish: spreading follows valley-free paths, which do not join every pair of an
// irregular fabric.
std::optional<PassOutcome> try_pass(std::string_view name, const Cluster& cluster,
                                    std::span<const PlacedJob> jobs, PassRunner& runner);

class PlacementTrial {
 public:
  struct Placed {
    Cluster cluster;
    std::vector<PlacedJob> jobs;
  };
  struct Times {
    std::vector<Time> times;
    std::vector<Time> uncontended;
  };
  // Gives nothing if the placement would change nothing, or cannot be had.
  using Place = std::function<std::optional<Placed>()>;

  // Plans two passes, which may run side by side: the jobs' own, and the uncontended one.
  PlacementTrial(Passes& passes, std::string name, Place place);

  // Call one of these.
  std::optional<Times> finish();
  void drop();

 private:
  const std::optional<Placed>& placed();

  Passes& passes_;
  std::string name_;
  Place place_;
  std::once_flag once_;
  std::optional<Placed> placed_;
  std::optional<PassOutcome> outcome_;
  std::vector<Time> uncontended_;
  PlannedId planned_outcome_;
  PlannedId planned_uncontended_;
};

}  // namespace closim::inline analysis
