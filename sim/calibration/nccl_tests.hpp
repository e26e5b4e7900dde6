// Reads the output of nccl-tests or rccl-tests: the columns of a row, and the tests with their devices and
// rows.
#pragma once

#include "base/line_scanner.hpp"
#include "base/units.hpp"

namespace closim::inline calibration {

constexpr std::uint64_t most_logged_ranks = 10'000'000;

using LineWords = std::span<const std::string_view>;

// Bus bandwidth over algorithm bandwidth, between the bounds that a row's digits leave.
struct BusRatio {
  double least = 0;
  double most = std::numeric_limits<double>::infinity();

  [[nodiscard]] double width() const { return most - least; }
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

struct Measurement {
  Bytes size;
  Time time;  // out of place
};

// A line under "Using devices".
struct NcclDevice {
  std::uint32_t group = 0;  // its communicator, which NCCL_TESTS_SPLIT chooses
  std::string host;
  std::string address;   // its number and PCI address on that host
  std::string gpu = {};  // as its driver names it
};

struct NcclTest {
  Location where;
  std::string name = {};                             // such as all_reduce; older logs have none
  std::map<std::uint32_t, NcclDevice> devices = {};  // by rank; an excerpt may lack some or all
  std::vector<Measurement> rows = {};
  // The narrowest of its rows'.
  BusRatio ratio = {};
  BusRatio gather_ratio = {};
  bool no_reduction = false;
  Warnings warnings = {};

  void narrow(const BusRatio& own, const BusRatio& of_gather) {
    if (own.width() < ratio.width()) ratio = own;
    if (of_gather.width() < gather_ratio.width()) gather_ratio = of_gather;
  }
};

// Throws an InputError unless some test has a row.
std::vector<NcclTest> read_nccl_tests(LineScanner& in);
// What the option -J writes.
NcclTest read_nccl_json(const std::string& text, const std::string& source);

}  // namespace closim::inline calibration
