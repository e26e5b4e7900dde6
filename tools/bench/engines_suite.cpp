// The packet engine beside the flow engine, and under a tolerance. These print tables of
// docs/reference/validation.md.

#include "sim/scenario/simulation.hpp"
#include "tools/bench/bench.hpp"

namespace closim::bench {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> jobs = {{
    {"All-reduce", "collective: {op: allreduce, size: 256MB}"},
    {"All-reduce, scattered", "collective: {op: allreduce, size: 256MB}, placement: random"},
    {"All-to-all", "collective: {op: alltoall, size: 64MB}"},
    {"Permutation", "traffic: {pattern: permutation, size: 64MB}"},
    {"Training step, scattered",
     "training: {model: {layers: 4, hidden: 2048, heads: 16, vocab: 1000}, pp: 4, sequence: 2048}, "
     "placement: random"},
}};

Result simulate_job(std::string_view routing, std::string_view job, std::string_view more = {}) {
  const std::string yaml = fmt::format(
      "fabric: {{hosts: 32, host: {{gpus: 1, nics: 1, nic_speed: 400G}}, switch: {{base: {}, ports: 8, "
      "port_speed: 400G}}}}\n"
      "network: {{routing: {}}}\njobs: [{{{}}}]\n{}",
      uses_subnet_manager(routing) || routing == "adaptive" ? "qm9700" : "sn5600", routing, job, more);
  return simulate(read_scenario(open_text(yaml, "bench", {}, "bench")));
}

struct Case {
  std::string_view name;
  std::string scenario;
  std::string setting;
};

nlohmann::json run_case(const Case& one, const std::string& engine, const std::string& tolerance) {
  return fastest(1, "wall_s",
                 {"run", scenario_file(one.scenario), "--engine", engine, "--set", one.setting, "--set",
                  "tolerance=" + tolerance});
}

double time_of(const nlohmann::json& result) { return result["jobs"][0]["time_s"]; }
double percent_off(const nlohmann::json& result, const nlohmann::json& from) {
  return 100 * (time_of(result) / time_of(from) - 1);
}
double percent_skipped(const nlohmann::json& result) { return 100 * result["run"]["skipped"].get<double>(); }

}  // namespace

// The same jobs on both, under each routing.
void engines_suite(Bench& bench) {
  double worst_uncongested = 0;
  double worst_congested = 0;
  fmt::print("| Routing |");
  for (const auto& [name, job] : jobs) fmt::print(" {} |", name);
  fmt::print("\n|---|---|---|---|---|---|\n");
  for (const std::string_view routing : routing_names()) {
    if (routing == "file") continue;
    fmt::print("| `{}` |", routing);
    for (const auto& [name, job] : jobs) {
      const Result flow = simulate_job(routing, job, "engine: both");
      const double difference = flow.packet->jobs[0].time / flow.jobs[0].time - 1;
      const bool congested = flow.jobs[0].contention() > 1.001;
      fmt::print(" {:+.1f}%{} |", 100 * difference, congested ? " (contended)" : "");
      double& worst = congested ? worst_congested : worst_uncongested;
      worst = std::max(worst, std::abs(difference));
    }
    fmt::print("\n");
  }
  bench.at_most("largest difference when uncongested, percent", 100 * worst_uncongested, 3);
  bench.at_most("largest difference when congested, percent", 100 * worst_congested, 10);
}

// What a tolerance saves and costs.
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

// Whole training steps.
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
