// The packet engine under a tolerance: what it saves and costs, and whole training steps beside the flow
// engine. Both suites print tables of docs/validation.md.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "tools/bench/bench.hpp"

namespace closim::bench {
namespace {

struct Case {
  std::string_view name;
  std::string scenario;
  std::string setting;
};

nlohmann::json run_case(const Case& one, const std::string& engine, const std::string& tolerance) {
  return Bench::fastest(1, "wall_s",
                        {"run", SOURCE_ROOT "/tools/bench/scenarios/" + one.scenario + ".yaml", "--engine",
                         engine, "--set", one.setting, "--set", "tolerance=" + tolerance});
}

double time_of(const nlohmann::json& result) { return result["jobs"][0]["time_s"]; }
double percent_off(const nlohmann::json& result, const nlohmann::json& from) {
  return 100 * (time_of(result) / time_of(from) - 1);
}
double percent_skipped(const nlohmann::json& result) { return 100 * result["run"]["skipped"].get<double>(); }

}  // namespace

void tolerance_suite(Bench& bench) {
  const std::array<Case, 5> cases = {
      {{"Ring all-reduce, PFC with ECMP", "scattered-ring", "network.routing=ecmp"},
       {"The same, sprayed", "scattered-ring", "network.routing=spray"},
       {"The same, Ultra Ethernet", "scattered-ring", "network.transport=ultra_ethernet"},
       {"Expert all-to-all, PFC with ECMP", "dispatch-64", "network.routing=ecmp"},
       {"The same, Ultra Ethernet", "dispatch-64", "network.transport=ultra_ethernet"}}};
  fmt::print("| Case | Exact | With 3% | Speedup | Skipped | Error |\n|---|---|---|---|---|---|\n");
  double first_speedup = 0;
  double first_error = 0;
  for (const Case& one : cases) {
    const nlohmann::json exact = run_case(one, "packet", "0");
    const nlohmann::json fast = run_case(one, "packet", "3%");
    const double before = exact["run"]["wall_s"];
    const double after = fast["run"]["wall_s"];
    fmt::print("| {} | {:.3g} s | {:.3g} s | {:.3g}x | {:.1f}% | {:+.1f}% |\n", one.name, before, after,
               before / after, percent_skipped(fast), percent_off(fast, exact));
    if (&one != cases.data()) continue;
    first_speedup = before / after;
    first_error = std::abs(percent_off(fast, exact));
  }
  bench.at_least("speedup of the ring under ECMP", first_speedup, 30);
  bench.at_most("its error, percent", first_error, 3);
}

void steps_suite(Bench& bench) {
  const std::array<Case, 4> cases = {
      {{"Dense, PFC with ECMP", "dense-1k", "network.transport=roce"},
       {"Dense, Ultra Ethernet", "dense-1k", "network.transport=ultra_ethernet"},
       {"Expert, PFC with ECMP", "expert-1k", "network.transport=roce"},
       {"Expert, Ultra Ethernet", "expert-1k", "network.transport=ultra_ethernet"}}};
  fmt::print(
      "| Step | Packet engine | Flow engine | Its error | Uncontended | Packets skipped | Time to simulate "
      "|\n|---|---|---|---|---|---|---|\n");
  double longest = 0;
  for (const Case& one : cases) {
    const nlohmann::json flow = run_case(one, "flow", "0");
    const nlohmann::json packet = run_case(one, "packet", "3%");
    const double seconds = packet["run"]["wall_s"];
    longest = std::max(longest, seconds);
    fmt::print("| {} | {:.3f} s | {:.3f} s | {:+.1f}% | {:.3f} s | {:.1f}% | {:.0f} s |\n", one.name,
               time_of(packet), time_of(flow), percent_off(flow, packet),
               flow["jobs"][0]["uncontended_time_s"].get<double>(), percent_skipped(packet), seconds);
    std::fflush(stdout);
  }
  bench.at_most("longest simulation, minutes", longest / 60, 5);
}

}  // namespace closim::bench
