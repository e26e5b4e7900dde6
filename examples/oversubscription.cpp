// Builds a scenario, and prints what oversubscription saves and what it costs.
#include <closim/closim.hpp>
#include <cstdio>
#include <exception>

int main() {
  try {
    closim::api::Scenario scenario;
    scenario.set("fabric", "{gpus: 1024, host: dgx-h100, switch: qm9700}")
        .set("jobs.0.traffic", "{pattern: permutation, size: 1GB}");
    for (const char* const ratio : {"1", "3", "7"}) {
      const closim::api::Result result = closim::api::run(scenario.set("fabric.oversubscription", ratio));
      std::printf("%s:1 has %.0f switches, costs $%.0f and takes %.1f ms\n", ratio,
                  result.number("fabric.switches"), result.number("fabric.cost_usd"),
                  1e3 * result.number("jobs.0.time_s"));
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
