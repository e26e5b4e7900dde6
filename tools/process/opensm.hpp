// The real OpenSM, as a peer for the tests and the benchmark.
#pragma once

#include <string>
#include <vector>

namespace closim::inline process {

struct OpenSmRun {
  std::string engine;  // that ran
  std::string log;
  std::string tables;  // opensm-lfts.dump
};

// `fabric` is ibnetdiscover text. The default log level writes the dumps.
OpenSmRun run_opensm(const std::string& fabric, const std::string& engine,
                     const std::vector<std::string>& flags = {}, const std::string& log_level = "0x43");

}  // namespace closim::inline process
