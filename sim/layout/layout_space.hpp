// The layouts that a search chooses among, for a scenario's first training job.
#pragma once

#include "sim/scenario/scenario.hpp"
#include "workloads/training/sizes.hpp"
#include "workloads/training/training_job.hpp"

namespace closim::inline layout {

class LayoutSpace {
 public:
  // The job need not be valid as it is written: its batch may suit only some layouts. Throws an InputError if
  // no job trains.
  explicit LayoutSpace(ScenarioSource source);

  // Its job has the right GPUs, and any layout.
  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const ScenarioSource& source() const { return source_; }
  [[nodiscard]] JobId job() const { return job_; }
  // With the right batch too.
  [[nodiscard]] const TrainingSpec& training() const { return training_; }
  // The job's own, if it is valid as it is written.
  [[nodiscard]] const std::optional<Layout>& given() const { return given_; }
  [[nodiscard]] bool states(std::string_view key) const { return written_.find(key) != nullptr; }
  // Whether the job states how it is divided, and does not leave all of that to defaults.
  [[nodiscard]] bool states_sizes() const;
  [[nodiscard]] const GpuSpec& gpu() const { return gpu_; }
  // That the job sees, on these GPUs of the cluster.
  [[nodiscard]] HostSpec host_on(const Cluster& cluster, std::span<const GpuId> gpus) const {
    return scenario_.jobs[job_.value].host_as_seen(cluster.host_of(gpus));
  }
  [[nodiscard]] bool is_fixed(LayoutKey key) const { return fixed_.contains(key); }

  // Those whose sizes divide the GPUs, the model and the batch. Layouts that differ only in what cannot
  // matter count once.
  [[nodiscard]] std::vector<Layout> list() const;
  [[nodiscard]] MemoryNeed memory_of(const Layout& layout) const;
  // Whether the search also has this layout with less recomputation, and that fits as it is.
  [[nodiscard]] bool recomputes_needlessly(const Layout& layout) const;
  // As --set takes them.
  [[nodiscard]] std::vector<std::string> settings_of(const Layout& layout) const;
  // The scenario's jobs with those settings. Throws an InputError if they are not valid.
  [[nodiscard]] RunSpec jobs_with(const Layout& layout) const;

 private:
  using Assignments = std::vector<std::pair<std::string_view, std::string>>;

  void read_written();
  [[nodiscard]] std::string path_of(std::string_view key) const;
  [[nodiscard]] Assignments assignments_of(const Layout& layout) const;
  [[nodiscard]] std::vector<std::uint32_t> usual_values(LayoutKey key, const Layout& so_far) const;
  [[nodiscard]] std::vector<std::uint32_t> values_of(LayoutKey key, const Layout& so_far) const;
  [[nodiscard]] bool can_follow(LayoutKey key, const Layout& layout) const;
  void extend(std::size_t key, Layout& layout, std::vector<Layout>& all) const;

  ScenarioSource source_;
  JobId job_;
  Value written_;  // the job's `training`, without its model
  Scenario scenario_;
  TrainingSpec training_;
  GpuSpec gpu_;
  std::optional<Layout> given_;
  std::map<LayoutKey, std::uint32_t> fixed_;
  std::optional<std::uint32_t> fixed_dp_;
};

}  // namespace closim::inline layout
