// closim check

#include "base/format.hpp"
#include "base/machine.hpp"
#include "tools/cli/console.hpp"

namespace closim::cli {
namespace {

void run_check(const Arguments& arguments) {
  const Scenario scenario = load_scenario(Depth::fabric, arguments);
  const Bytes memory = estimate_memory(scenario, Depth::jobs);
  const Warnings warnings =
      memory <= machine_memory() || arguments.force
          ? check_scenario(scenario)
          : Warnings{{{"machine-memory",
                       "A run would need more memory than this machine has, so the jobs were not placed."}}};
  print_warnings(warnings, arguments);
  if (arguments.json)
    return print_json({{"valid", true},
                       {"scenario", json_of(scenario.document)},
                       {"warnings", warnings.texts()},
                       {"memory_bytes", memory.value}});
  print(fmt::format("{} is valid: {} and {}. A run needs about {} of memory.\n", scenario.name,
                    format_count(scenario.fabric.hosts, "host"), format_count(scenario.jobs.size(), "job"),
                    format_bytes(memory.real())));
}

}  // namespace

Command check_command() {
  return {"check",
          "Check a scenario without simulating it",
          {scenario_parameter()},
          {"closim check my.yaml", "closim check my.yaml --json    # shows every default"},
          run_check};
}

}  // namespace closim::cli
