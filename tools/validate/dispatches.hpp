// closim beside DeepEP's published expert all-to-alls. dispatches.yaml holds the measurements.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace closim::validate {

struct PublishedDispatch {
  struct Times {
    double measured_s = 0;
    double predicted_s = 0;

    [[nodiscard]] double error() const { return predicted_s / measured_s - 1; }
  };

  std::string benchmark;
  std::uint32_t ep = 0;
  std::array<Times, 2> times = {};  // of the dispatch and of the combine
};

std::vector<PublishedDispatch> run_dispatches();

std::string dispatches_table(const std::vector<PublishedDispatch>& runs);

}  // namespace closim::validate
