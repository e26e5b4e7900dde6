// What a queue of arriving jobs finds on a fabric. docs/models.md gives the method.
#pragma once

#include "base/document.hpp"
#include "base/fields.hpp"
#include "base/units.hpp"

namespace closim::inline analysis {

// Over the GPU time that jobs hold. An error is one standard error, from sampling.
struct Slowdowns {
  double mean = 1;
  double p50 = 1;
  double p95 = 1;
  double max = 1;
  double within_limit = 1;  // the share of that time
  double mean_error = 0;
  double p95_error = 0;

  CLOSIM_FIELDS(needed(mean), p50, needed(p95), max, within_limit, mean_error, p95_error)
};

struct Waits {
  double mean_s = 0;
  double p50_s = 0;
  double p95_s = 0;
  double max_s = 0;

  CLOSIM_FIELDS(mean_s, p50_s, p95_s, max_s)
};

// What a study compares.
struct TenantFigures {
  Slowdowns slowdown = {};
  Waits wait = {};
  double max_slowdown = 1;  // the limit
  double occupancy = 0;
  double delivered = 0;  // the same share, with each job's time divided by its slowdown
  double usd_per_gpu_hour = 0;
  std::uint32_t samples = 0;

  [[nodiscard]] bool meets_limit() const { return slowdown.p95 <= max_slowdown; }
  // Whether other samples could put it on the other side.
  [[nodiscard]] bool is_near_limit() const {
    return std::abs(slowdown.p95 - max_slowdown) < 2 * slowdown.p95_error;
  }

  CLOSIM_FIELDS(needed(occupancy), delivered, usd_per_gpu_hour, samples, wait, needed(slowdown), max_slowdown)
};

struct WorstTenant {
  // Each is a share of the job's best time, and they add up to its slowdown less 1.
  struct Causes {
    double capacity = 0;
    double placement = 0;
    double collisions = 0;
    double faults = 0;
    double neighbors = 0;

    CLOSIM_FIELDS(capacity, placement, collisions, faults, neighbors)
  };

  std::string job = {};
  std::uint32_t gpus = 0;
  std::uint32_t leaves = 0;  // of one rail
  std::uint32_t fewest_leaves = 0;
  double at_s = 0;
  double slowdown = 1;
  std::string cause = {};  // the largest
  Causes causes = {};
  Value jobs = {};  // of that moment, as a scenario lists them

  // The scenario of its moment, from the one that has the tenants.
  [[nodiscard]] Value moment_of(Value scenario) const {
    scenario.remove({"tenants", "operations", "sweep", "design", "layout"});
    scenario.put("jobs", jobs);
    return scenario;
  }

  CLOSIM_FIELDS(job, gpus, leaves, fewest_leaves, at_s, slowdown, cause, causes)
};

struct Tenancy {
  // The jobs of one entry of the mix.
  struct Entry {
    std::string name;
    std::uint32_t jobs = 0;
    double share = 0;  // of the GPU time held
    Waits wait = {};
    std::optional<Slowdowns> slowdown = {};  // none if no sample met one of them

    CLOSIM_FIELDS(name, jobs, share, wait, slowdown)
  };
  // An equal part of the duration, with means as shares of the fabric's GPUs.
  struct Slice {
    double occupancy = 0;
    double waiting = 0;

    CLOSIM_FIELDS(occupancy, waiting)
  };
  // Of the jobs that use the fabric.
  struct Sample {
    double at_s;
    double mean;
    double max;
  };

  // A job that uses the fabric, at one moment.
  struct Occupant {
    std::string name;
    std::uint32_t gpus;
    double slowdown;
    std::vector<std::uint32_t> hosts;
  };

  TenantFigures figures = {};
  std::string scheduler = {};
  double duration_s = 0;
  std::uint32_t jobs = 0;  // that arrive in it, with those that never fit
  std::uint32_t never_fit = 0;
  double load = 0;            // what the others ask for
  double gpu_seconds = 0;     // that they hold, to their ends
  std::uint32_t moments = 0;  // sets of running jobs, of which the samples were simulated
  bool every_moment = false;
  std::optional<WorstTenant> worst = {};
  std::vector<Entry> mix = {};
  std::vector<Slice> slices = {};
  std::vector<Sample> sampled = {};
  // At the sample with the largest slowdown. The most slowed comes first.
  std::vector<Occupant> occupants = {};
  double occupants_at_s = 0;

  CLOSIM_FIELDS(scheduler, duration_s, jobs, never_fit, load, whole(gpu_seconds), moments, every_moment,
                merged(figures), worst, mix, slices)
};

}  // namespace closim::inline analysis
