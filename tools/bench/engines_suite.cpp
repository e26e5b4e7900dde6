// The two engines on the same jobs, under each routing. Prints the table of docs/validation.md.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "sim/scenario/simulation.hpp"
#include "tools/bench/bench.hpp"
#include "topology/routing/routing.hpp"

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

std::string scenario(std::string_view routing, std::string_view job) {
  return fmt::format(
      "fabric: {{hosts: 32, host: {{gpus: 1, nics: 1, nic_speed: 400G}}, switch: {{base: {}, ports: 8, "
      "port_speed: 400G}}}}\n"
      "network: {{routing: {}}}\njobs: [{{{}}}]\n",
      uses_subnet_manager(routing) || routing == "adaptive" ? "qm9700" : "sn5600", routing, job);
}

}  // namespace

void engines_suite(Bench& bench) {
  double worst_uncongested = 0;
  double worst_unwarned = 0;
  fmt::print("| Routing |");
  for (const auto& [name, job] : jobs) fmt::print(" {} |", name);
  fmt::print("\n|---|---|---|---|---|---|\n");
  for (const std::string_view routing : routing_names()) {
    if (routing == "file") continue;
    fmt::print("| `{}` |", routing);
    for (const auto& [name, job] : jobs) {
      const Result flow =
          simulate(read_scenario(open_text(scenario(routing, job) + "engine: both", "bench", {}, "bench")));
      const double difference = flow.packet->jobs[0].time / flow.jobs[0].time - 1;
      const Warnings alone =
          simulate(read_scenario(open_text(scenario(routing, job), "bench", {}, "bench"))).warnings;
      const bool warned = alone.has("pause-spreading") || alone.has("nearly-full-links");
      const bool congested = warned || flow.jobs[0].contention() > 1.001;
      fmt::print(" {:+.1f}%{} |", 100 * difference, warned ? " (warned)" : congested ? " (contended)" : "");
      if (!congested) worst_uncongested = std::max(worst_uncongested, std::abs(difference));
      if (!warned) worst_unwarned = std::max(worst_unwarned, std::abs(difference));
    }
    fmt::print("\n");
  }
  bench.at_most("largest difference when uncongested, percent", 100 * worst_uncongested, 3);
  bench.at_most("largest difference with no warning, percent", 100 * worst_unwarned, 10);
}

}  // namespace closim::bench
