// Divides the output of nccl-tests or rccl-tests into its tests, each with its devices and rows.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/line_scanner.hpp"
#include "sim/calibration/nccl_row.hpp"

namespace closim::inline calibration {

constexpr std::uint64_t most_logged_ranks = 10'000'000;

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
