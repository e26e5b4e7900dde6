// Builds one design of a search, and measures it.
#pragma once

#include "sim/design/design_space.hpp"
#include "sim/run/run.hpp"

namespace closim::inline design {

// How fast the jobs go.
struct Pace {
  // Of the judged job, or of its step. For several it is their geometric mean, or else the first one's
  // reference time,
  // times the most that any of them takes as a multiple of its own.
  double time_s = 0;
  double tokens_per_s = 0;  // of all training jobs
};

class DesignTrial {
 public:
  // Builds the design's fabric. Throws an InputError if it cannot.
  DesignTrial(const DesignSpace& space, const Design& design);

  // Of the pace's time, which is `own_s` on the scenario's own seed.
  [[nodiscard]] Spread time_over_seeds(double own_s) const;

  // Gives the training job, and `design`, the fastest layout with a step under `step_time_s`. Returns whether
  // there is one.
  bool choose_layout(Design& design, double step_time_s);
  // Returns the warnings, which tell whether the jobs fit in memory. What follows needs this.
  Warnings place();

  // The jobs' pace if only their hosts' links held them back, and nothing delayed a packet. Rails and planes
  // decide which of those links they take, and the transport what they send. There is none on the packet
  // engine.
  [[nodiscard]] std::optional<Pace> best_pace() const;
  Pace run();

  // Of the judged jobs.
  [[nodiscard]] std::vector<JobPace> uncontended_paces() const;

  // These two need run().
  [[nodiscard]] std::vector<JobPace> judged_paces() const;
  [[nodiscard]] Goodput goodput(const OperationsSpec& operations) const;

 private:
  [[nodiscard]] JobPace job_pace(JobId id, Time time) const;
  [[nodiscard]] Pace pace_of(const std::function<Time(JobId)>& time_of) const;
  [[nodiscard]] Pace pace_of(const std::vector<Time>& times) const;

  const DesignSpace& space_;
  Scenario scenario_;
  Cluster cluster_;
  std::vector<PlacedJob> jobs_;
  std::optional<RunRecord> pass_;
};

}  // namespace closim::inline design
