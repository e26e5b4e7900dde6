// Times a scenario's first job again and again on one cluster, while its size or the GPU's parameters change.
#pragma once

#include "sim/run/run.hpp"
#include "sim/scenario/scenario.hpp"
#include "workloads/collectives/collective_job.hpp"

namespace closim::inline calibration {

class JobTimer {
 public:
  explicit JobTimer(Scenario scenario) : scenario_(std::move(scenario)), cluster_(scenario_) {}

  Time time(const GpuSpec& gpu) {
    const Cluster cluster = cluster_.with_gpu(gpu);
    Warnings ignored;
    placed_ = place_jobs(cluster, scenario_, ignored);
    return run_pass(cluster, placed_, scenario_.main_engine()).times().front();
  }

  JobSpec& job() { return scenario_.jobs.front(); }
  // As time() last placed it.
  [[nodiscard]] const PlacedJob& placed() const { return placed_.front(); }
  [[nodiscard]] const GpuSpec& gpu() const { return scenario_.fabric.host.gpu; }
  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const Cluster& cluster() const { return cluster_; }

 private:
  Scenario scenario_;
  Cluster cluster_;
  std::vector<PlacedJob> placed_;
};

}  // namespace closim::inline calibration
