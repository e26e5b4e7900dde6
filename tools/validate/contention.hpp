// closim beside measured ratios in which the fabric decides the result. contention.yaml holds the set-ups.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace closim::validate {

struct MeasuredRatio {
  std::string source;
  std::string name;
  std::string assumed;
  std::vector<double> measured = {};   // one figure, or the two ends of a range
  std::vector<double> predicted = {};  // for each seed, sorted

  [[nodiscard]] double median() const { return predicted[predicted.size() / 2]; }
  // Of the median, against the middle of the measured range.
  [[nodiscard]] double error() const { return 2 * median() / (measured.front() + measured.back()) - 1; }
};

// Runs the set-ups whose fabric has at most `most_gpus`.
std::vector<MeasuredRatio> run_contention(std::uint32_t most_gpus = ~0U);

std::string contention_table(const std::vector<MeasuredRatio>& ratios);

}  // namespace closim::validate
