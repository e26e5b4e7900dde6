// Writes logs in the layout of nccl-tests, and compares closim with them.
#pragma once

#include <fmt/core.h>
#include <functional>

#include "support/cli.hpp"

namespace closim::tests {

using Flags = std::vector<std::string>;

// Ranks from `first` up to `end`, on hosts of `per_host` GPUs.
inline std::string device_lines(
    int first, int end, int per_host = 8, const std::function<int(int)>& group_of = [](int) { return 0; }) {
  std::string text;
  for (int rank = first; rank < end; ++rank)
    text += fmt::format("#  Rank {:2} Group {:2} Pid {:6} on node{} device {:2} [0x{}8] NVIDIA H100\n", rank,
                        group_of(rank), 1000 + rank, rank / per_host, rank % per_host, rank % per_host);
  return text;
}

// A gigabyte in `microseconds`, with the given ratio of bus to algorithm bandwidth.
inline std::string result_row(double ratio, double microseconds = 4000, const std::string& redop = "sum") {
  const std::string half = fmt::format("  {:7.1f}  {:6.2f}  {:6.2f}      0", microseconds, 1e6 / microseconds,
                                       ratio * 1e6 / microseconds);
  return fmt::format("  1000000000     250000000     float  {:>6}      -1{}{}\n", redop, half, half);
}

inline double allreduce_ratio(int ranks) { return 2.0 * (ranks - 1) / ranks; }

inline std::string test_banner(const std::string& name) {
  return "# Collective test starting: " + name + "_perf\n";
}

struct LogComparison {
  std::string log;
  std::string op = "allreduce";
  std::string fabric = "hosts: 4";

  [[nodiscard]] ProgramRun outcome(const Flags& flags) const {
    const ScratchFolder folder;
    Flags all = {"collective", "-", op, "--json", "--compare", folder.write("log", log)};
    all.insert(all.end(), flags.begin(), flags.end());
    return cli(all, "fabric: {" + fabric + "}");
  }
  [[nodiscard]] nlohmann::json result(const Flags& flags = {}) const {
    const ProgramRun got = outcome(flags);
    INFO(got.err);
    REQUIRE(got.status == 0);
    return nlohmann::json::parse(got.out);
  }
  [[nodiscard]] std::string refusal(const Flags& flags = {}) const {
    const ProgramRun got = outcome(flags);
    CHECK(got.status == 2);
    return got.err;
  }
  // Such as "8 x 2 on 2", for groups, their ranks and hosts, and then any warnings.
  [[nodiscard]] std::string job(const Flags& flags = {}) const {
    const nlohmann::json json = result(flags);
    return fmt::format("{} x {} on {}{}", json["groups"].dump(), json["ranks"].dump(), json["hosts"].dump(),
                       json["warnings"].empty() ? "" : ' ' + json["warnings"].dump());
  }
};

}  // namespace closim::tests
