// Reads the columns of one result row of nccl-tests. It prints a row in pieces, so a launcher's tags and
// NCCL's debug lines may come between the row's size and its times.
// Source: src/common.cu and src/util.cu in github.com/NVIDIA/nccl-tests, from b188a15 to a0b82b2.
#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "base/units.hpp"

namespace closim::inline calibration {

using LineWords = std::span<const std::string_view>;

// Bus bandwidth over algorithm bandwidth, between the bounds that a row's digits leave.
struct BusRatio {
  double least = 0;
  double most = std::numeric_limits<double>::infinity();

  [[nodiscard]] double width() const { return most - least; }
  [[nodiscard]] bool holds(double ratio) const { return least <= ratio && ratio <= most; }
  [[nodiscard]] bool overlaps(const BusRatio& other) const {
    return least <= other.most && other.least <= most;
  }
};

// The columns that are printed before the collective runs: size, count, type, and perhaps redop and root.
struct RowStart {
  Bytes size;
  bool no_reduction = false;  // its redop is `none`
  LineWords rest;             // the words after the type
};

struct RowTimes {
  Time time;
  BusRatio ratio;
  // For allgather and reducescatter. Until June 2020 their algbw column repeated the bus bandwidth.
  BusRatio gather_ratio;
};

std::optional<RowStart> find_row_start(LineWords words);

// Finds the first time, algbw and busbw that agree with the size. Logs from before 2019 name no unit, and
// give milliseconds.
std::optional<RowTimes> find_row_times(LineWords words, Bytes size, bool names_microseconds);

}  // namespace closim::inline calibration
