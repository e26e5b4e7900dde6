#include "sim/calibration/size_sweep.hpp"

#include "workloads/collectives/algorithms.hpp"

namespace closim::inline calibration {
namespace {

// The largest size is the least noisy, and the only one that is all bandwidth.
constexpr double peak_weight = 6;

}  // namespace

SizeRow time_size(JobTimer& timer, const GpuSpec& gpu, Bytes size) {
  CollectiveSpec spec = spec_of<CollectiveSpec>(*timer.job().work);
  spec.size = size;
  timer.job().work = collective_work(spec);
  const Time time = timer.time(gpu);
  const Collective& picked = timer.placed().workload.programs.front().op(OpId{0}).collective;
  return {size, time, algorithms()[picked.algorithm].name, name_of(picked.protocol)};
}

std::vector<SizeRow> compare_sizes(JobTimer& timer, const GpuSpec& gpu,
                                   std::span<const Measurement> measurements) {
  std::vector<SizeRow> rows;
  for (const Measurement& measurement : measurements) {
    rows.push_back(time_size(timer, gpu, measurement.size));
    rows.back().measured = measurement.time;
  }
  return rows;
}

double peak_error(std::span<const SizeRow> rows) {
  CLOSIM_ASSERT(!rows.empty());
  const SizeRow& largest = *std::ranges::max_element(rows, {}, &SizeRow::size);
  return *largest.measured / largest.time - 1;
}

double median_error(std::vector<double> errors) {
  if (errors.empty()) return 0;
  for (double& error : errors) error = std::abs(error);
  std::ranges::sort(errors);
  return (errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2;
}

std::vector<double> time_errors(std::span<const SizeRow> rows, Bytes up_to) {
  std::vector<double> errors;
  for (const SizeRow& row : rows) {
    if (row.size <= up_to) errors.push_back(row.error());
  }
  return errors;
}

// Logs have stray rows that are several times too slow. So an error of over a tenth counts by its size, and
// not by its square: this is the pseudo-Huber loss.
void append_residuals(std::span<const SizeRow> rows, std::vector<double>& residuals) {
  CLOSIM_ASSERT(!rows.empty());
  const Bytes largest = std::ranges::max(rows, {}, &SizeRow::size).size;
  for (const SizeRow& row : rows) {
    constexpr double knee = 0.1;
    const double error = std::log1p(row.error());
    const double softened = error * std::sqrt(2 / (1 + std::hypot(1, error / knee)));
    residuals.push_back((row.size == largest ? peak_weight : 1) * softened);
  }
}

}  // namespace closim::inline calibration
