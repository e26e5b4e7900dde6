// One collective over many sizes, as nccl-tests runs it, and how that compares with measurements.
#pragma once

#include "sim/calibration/job_timer.hpp"
#include "sim/calibration/nccl_log.hpp"

namespace closim::inline calibration {

struct SizeRow {
  Bytes size;
  Time time;
  std::string_view algorithm;
  std::string_view protocol;
  std::optional<Time> measured = {};

  // Of the time, as a share of the measured one.
  [[nodiscard]] double error() const { return time / *measured - 1; }
  [[nodiscard]] double algbw_gbyte_s(Time of) const {
    return of > Time{} ? size.real() / of.seconds() / 1e9 : 0;
  }
};

// The timer's first job is a collective.
SizeRow time_size(JobTimer& timer, const GpuSpec& gpu, Bytes size);
std::vector<SizeRow> compare_sizes(JobTimer& timer, const GpuSpec& gpu,
                                   std::span<const Measurement> measurements);

// Of the bandwidth at the largest size.
double peak_error(std::span<const SizeRow> rows);
// Of the errors' sizes; 0 if there are none.
double median_error(std::vector<double> errors);
std::vector<double> time_errors(std::span<const SizeRow> rows,
                                Bytes up_to = Bytes{std::numeric_limits<std::int64_t>::max()});

// For fit_gpu().
void append_residuals(std::span<const SizeRow> rows, std::vector<double>& residuals);

}  // namespace closim::inline calibration
