// The Python package and the explorer. A script measures each, and prints its figures as JSON.
#include "tools/bench/bench.hpp"

namespace closim::bench {

// From the wheel in the build folder.
void python_suite(Bench& bench) {
  const std::string python = "/usr/bin/python3";
  const ScratchFolder installed;
  run_checked({python, "-m", "pip", "install", "--quiet", "--no-index", "--target", installed.path(),
               "--find-links", std::filesystem::path(CLOSIM_PROGRAM).parent_path().string(), "closim"});
  const nlohmann::json times =
      nlohmann::json::parse(run_checked({"env", "PYTHONPATH=" + installed.path(), python,
                                         SOURCE_ROOT "/tools/bench/python_bench.py"})
                                .out);
  const double fresh_s = times["fresh_s"];
  const double again_s = times["again_s"];
  const double links_s = times["links_s"];
  const double links = times["links"];
  fmt::print("  A job on 131,072 GPUs takes {:.3g} s from its scenario, and {:.3g} s on a built cluster\n",
             fresh_s, again_s);
  fmt::print("  {} reach a DataFrame in {:.3g} s\n", format_count(static_cast<std::uint64_t>(links), "link"),
             links_s);
  bench.at_least("a run from its scenario over one on a built cluster", fresh_s / again_s, 5);
  bench.at_most("seconds for a million links", links_s / links * 1e6, 1 * about);
}

// In Chromium: how soon it draws, and how large saved pages are.
void explorer_suite(Bench& bench) {
  const nlohmann::json figures =
      nlohmann::json::parse(run_checked({"env", "CLOSIM_PROGRAM=" CLOSIM_PROGRAM, "node",
                                         SOURCE_ROOT "/tools/bench/explorer_bench.mjs"})
                                .out);
  const auto check = [&](const std::string& field, std::string_view what, double unit, double target) {
    std::vector<double> values = figures[field];
    std::ranges::sort(values);
    bench.at_most(
        fmt::format("{}, worst of {} (median {:.3g})", what, values.size(), values[values.size() / 2] / unit),
        values.back() / unit, target);
  };
  check("change_s", "seconds to draw a change on 1,024 GPUs", 1, 0.5);
  check("large_change_s", "seconds to draw a change on a contended job of 16,384 GPUs", 1, 1);
  check("pod_s", "seconds to open a pod of 131,072 GPUs", 1, 1);
  check("page_bytes", "megabytes of a saved page", 1e6, 5);
}

}  // namespace closim::bench
