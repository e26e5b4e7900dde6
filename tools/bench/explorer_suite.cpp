// The explorer in Chromium: how soon it draws, and how large saved pages are.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tools/bench/bench.hpp"

namespace closim::bench {

void explorer_suite(Bench& bench) {
  const nlohmann::json figures =
      nlohmann::json::parse(run_checked({"env", "CLOSIM_PROGRAM=" CLOSIM_PROGRAM, "node",
                                         SOURCE_ROOT "/tools/bench/explorer_bench.js"})
                                .out);
  const auto check = [&](const std::string& field, std::string_view what, double unit, double target) {
    std::vector<double> values = figures[field];
    std::ranges::sort(values);
    bench.at_most(
        fmt::format("{}, worst of {} (median {:.3g})", what, values.size(), values[values.size() / 2] / unit),
        values.back() / unit, target);
  };
  check("change_s", "seconds to draw a change on 1,024 GPUs", 1, 0.5);
  check("pod_s", "seconds to open a pod of 131,072 GPUs", 1, 1);
  check("page_bytes", "megabytes of a saved page", 1e6, 5);
}

}  // namespace closim::bench
