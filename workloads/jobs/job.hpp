// The `jobs` part of a scenario.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "workloads/collectives/collective_job.hpp"
#include "workloads/placement/placement.hpp"
#include "workloads/traces/trace_job.hpp"
#include "workloads/traffic/one_sided.hpp"
#include "workloads/traffic/traffic.hpp"
#include "workloads/training/training_job.hpp"

namespace closim::inline jobs {

using Work = std::variant<TrainingSpec, CollectiveSpec, TrafficSpec, OneSidedSpec, TraceSpec>;

struct JobSpec {
  std::string name;
  Time start;
  PlacementSpec placement;
  Work work;
  bool fills_fabric = false;  // it states no size, and took what the other jobs leave

  [[nodiscard]] std::uint32_t ranks() const;
  [[nodiscard]] std::uint32_t steps() const;  // 1 unless it trains
  [[nodiscard]] bool repeats() const;         // as background load
  // With a slice in place of the GPU, if the job runs on slices.
  [[nodiscard]] HostSpec host_as_seen(HostSpec host) const;
  [[nodiscard]] std::vector<std::filesystem::path> files() const;  // that it was read from
  [[nodiscard]] std::string_view kind() const;                     // the key of its work
};

const Schema& job_schema();

// Jobs that state no size share equally the GPUs that the others leave, less those of `spare_hosts`.
std::vector<JobSpec> read_jobs(std::vector<Section> sections, std::span<const SiteHosts> sites,
                               const MigPlan& mig, std::uint32_t spare_hosts, TraceCache& traces,
                               Warnings& warnings);

Workload build_workload(const JobSpec& job, const JobContext& context);

}  // namespace closim::inline jobs
