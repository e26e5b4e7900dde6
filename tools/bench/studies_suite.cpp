// Sweeps and the design search.
#include <fmt/core.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "tools/bench/bench.hpp"
#include "tools/process/process.hpp"

namespace closim::bench {

namespace {

double sweep_seconds(std::vector<std::string> arguments, int threads) {
  const ScratchFolder folder;
  arguments.insert(arguments.begin(), {CLOSIM_PROGRAM, "sweep"});
  arguments.insert(arguments.end(), {"--out", folder.path("out"), "--threads", std::to_string(threads)});
  return run_checked(arguments).seconds;
}

}  // namespace

void studies_suite(Bench& bench) {
  const std::vector<std::string> ratios = {"llama3-405b-131k",
                                           "--set",
                                           "fabric.gpus=4096",
                                           "--set",
                                           "jobs.0.training.dp=32",
                                           "--set",
                                           "jobs.0.training.global_batch=512",
                                           "--vary",
                                           "fabric.oversubscription=1,2,3,7",
                                           "--vary",
                                           "network.routing=ecmp,spray",
                                           "--seeds",
                                           "4"};
  double serial = 1e9;
  double parallel = 1e9;
  for (int run = 0; run < 3; ++run) {
    serial = std::min(serial, sweep_seconds(ratios, 1));
    parallel = std::min(parallel, sweep_seconds(ratios, 2));
  }
  fmt::print("  32 points of 4,096 GPUs take {:.3g} s on one thread and {:.3g} s on two\n", serial, parallel);
  bench.at_least("a sweep's speedup on two threads", serial / parallel, 1.7);
  bench.at_most("1,000 small points, seconds",
                sweep_seconds({"tiny", "--vary", "fabric.levels.0.up=1..8", "--seeds", "125"}, 2), 10);

  const Outcome design = run_checked({CLOSIM_PROGRAM, "design", "-", "--json", "--threads", "2"},
                                     "fabric: {gpus: 102400}\njobs: [{training: {model: llama3-405b, tp: 8, "
                                     "pp: 16, virtual_stages: 2, sequence: 8192, global_batch: 12800}}]");
  const nlohmann::json designs = nlohmann::json::parse(design.out)["designs"];
  fmt::print(
      "  Of {} designs, {} were simulated\n", designs.size(),
      std::ranges::count_if(designs, [](const nlohmann::json& one) { return one.contains("time_s"); }));
  bench.at_most("designing for 102,400 GPUs, minutes", design.seconds / 60, 10);
}

}  // namespace closim::bench
