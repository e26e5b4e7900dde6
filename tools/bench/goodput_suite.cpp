// Months of failures on a large fabric.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "tools/bench/bench.hpp"

namespace closim::bench {

void goodput_suite(Bench& bench) {
  const auto measure = [](const std::string& command) {
    return Bench::fastest(1, "wall_s", {command, "mrc-131k", "--threads", "2"});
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

}  // namespace closim::bench
