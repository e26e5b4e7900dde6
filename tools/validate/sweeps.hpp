// closim beside the published nccl-tests sweeps.
#pragma once

#include "sim/calibration/size_sweep.hpp"

namespace closim::validate {

struct Sweep {
  std::string file;
  std::string test;
  std::string gpu;  // the catalog entry that holds its generation's figures
  bool fitted = false;
  std::unique_ptr<JobTimer> timer = {};
  std::vector<Measurement> measurements = {};
  std::vector<SizeRow> rows = {};
};

// `folder` holds the logs and their manifest.csv.
std::vector<Sweep> run_sweeps(const std::filesystem::path& folder);

struct SweepErrors {
  std::vector<double> peak;
  std::vector<double> time;
  std::vector<double> small_time;  // at 1 MiB and below
};

SweepErrors errors_of(const std::vector<Sweep>& sweeps, bool with_fitted);

std::string sweeps_table(const std::vector<Sweep>& sweeps);

GpuSpec fit_sweeps(std::vector<Sweep>& sweeps, const std::string& gpu);

// NVLink's efficiency is a published figure, and no sweep shows a tree at full rate, so those two are not
// fitted.
inline std::span<const GpuParameter> fitted_collective_parameters() {
  return collective_parameters().subspan(2);
}

}  // namespace closim::validate
