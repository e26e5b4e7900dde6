// The studies: sweeps, the searches for a design and a layout, months of failures, and the walkthrough.

#include "tools/bench/bench.hpp"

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

  const ProgramRun design =
      run_checked({CLOSIM_PROGRAM, "design", "-", "--json", "--threads", "2"},
                  "fabric: {gpus: 102400}\njobs: [{training: {model: llama3-405b, tp: 8, "
                  "pp: 16, virtual_stages: 2, sequence: 8192, global_batch: 12800}}]");
  const nlohmann::json designs = nlohmann::json::parse(design.out)["designs"];
  fmt::print(
      "  Of {} designs, {} were simulated\n", designs.size(),
      std::ranges::count_if(designs, [](const nlohmann::json& one) { return one.contains("time_s"); }));
  bench.at_most("designing for 102,400 GPUs, minutes", design.seconds / 60, 10);
}

void goodput_suite(Bench& bench) {
  const auto measure = [](const std::string& command) {
    return fastest(1, "wall_s", {command, "mrc-131k", "--threads", "2"});
  };
  const double step_s = measure("run")["run"]["wall_s"];
  const nlohmann::json months = measure("goodput");
  const double months_s = months["run"]["wall_s"];
  fmt::print(
      "  90 days of mrc-131k, with {} degraded states in 8 seeds, take {:.3g} s: {:.2g} times its run of "
      "{:.3g} s\n",
      format_count(months["goodput"]["states"].get<std::uint64_t>()), months_s, months_s / step_s, step_s);
  bench.at_most("90 days of mrc-131k, minutes", months_s / 60, 1 * about);
  bench.at_most("its peak memory, GB", months["run"]["peak_rss_bytes"].get<double>() / 1e9, 4);
}

void layout_suite(Bench& bench) {
  const auto minutes = [](const std::string& scenario, std::string_view input = {}) {
    const ProgramRun search =
        run_closim({"layout", scenario, "--free", "all", "--threads", "2", "--json"}, input);
    const nlohmann::json found = nlohmann::json::parse(search.out);
    const double step_s = found["chosen"]["step_time_s"];
    fmt::print("  A step of {:.4g} s, from {} simulated. Another {} are left, at most {:.1f}% faster\n",
               step_s, found["counts"]["simulated"].get<int>(), found["counts"]["left"].get<int>(),
               100 * (1 - found.value("least_bound_left_s", step_s) / step_s));
    return search.seconds / 60;
  };
  bench.at_most("Llama 3 405B on 16,384 GPUs, minutes",
                minutes("-",
                        "fabric: {gpus: 16384, host: dgx-h100, switch: sn5600}\njobs: [{training: {model: "
                        "llama3-405b, sequence: 8192, global_batch: 2048}}]"),
                1);
  bench.at_most("moe-100k, minutes", minutes("moe-100k"), 2);
}

double minutes_of_page(const std::string& name) {
  const ProgramRun study =
      run_program({SOURCE_ROOT "/tests/docs/run-page", CLOSIM_PROGRAM, SOURCE_ROOT "/docs/studies.md", name});
  if (study.status != 0) throw std::runtime_error(study.out);
  return study.seconds / 60;
}

void walkthrough_suite(Bench& bench) {
  bench.at_most("the walkthrough's study, minutes", minutes_of_page("walkthrough"), 15 * about);
}

}  // namespace closim::bench
