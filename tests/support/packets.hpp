// Short ways to write scenarios for the packet engine: one GPU and one 400 Gb/s NIC in each host.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>

#include "base/parallel.hpp"
#include "sim/analysis/result_json.hpp"
#include "support/scenarios.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {

inline std::string packets(const std::string& fabric, const std::string& job,
                           const std::string& network = "") {
  return fmt::format(
      "engine: packet\nfabric: {{host: {{gpus: 1, nics: 1, nic_speed: 400G}}, {}}}\nnetwork: {{{}}}\njobs: "
      "[{}]\n",
      fabric, network, job);
}
inline std::string incast(const std::string& size) {
  return "{traffic: {pattern: incast, size: " + size + "}}";
}
inline const PacketReport& report(const Result& result) { return *result.congestion->packets; }

// Hosts 1-3 and 5-6 send to host 0, and host 7 sends to host 1. All that leave the second leaf share its one
// uplink.
inline std::string victim_case(const ScratchFolder& folder, const std::string& packet) {
  std::string csv = "src,dst,bytes\n7,1,300MB\n";
  for (const int source : {1, 2, 3, 5, 6}) csv += fmt::format("{},0,200MB\n", source);
  return packets("hosts: 8, levels: [{down: 4, up: 1}, {down: 2}]",
                 "{traffic: {file: " + folder.write("f.csv", csv) + "}}",
                 "packet: {buffer: 32MB, " + packet + "}");
}

inline double victim_finish(const Recording& got) {
  return std::ranges::find(got.flows, 7U, &Recording::Flow::source)->finish;
}

// All of the result but the figures of the run itself.
inline std::string result_on(std::uint32_t threads, const std::string& yaml) {
  Json json;
  with_threads(threads, [&] { json = json_of(run(yaml)); });
  json.erase("run");
  return json.dump();
}

}  // namespace closim::tests
