// closim check
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "sim/simulation.hpp"
#include "tools/cli/console.hpp"

namespace closim {
namespace {

void run_check(const Arguments& arguments) {
  const Scenario scenario = load_scenario(arguments);
  const Warnings warnings = check_scenario(scenario);
  print_warnings(warnings, arguments);
  if (arguments.json)
    return print_json({{"valid", true}, {"scenario", json_of(scenario.document)}, {"warnings", warnings}});
  print(fmt::format("{} is valid: {} and {}\n", scenario.name, format_count(scenario.fabric.hosts, "host"),
                    format_count(scenario.jobs.size(), "job")));
}

}  // namespace

Command check_command() {
  return {"check",
          "Check a scenario without simulating it",
          {scenario_parameter()},
          {"closim check my.yaml", "closim check my.yaml --json    # shows every default"},
          run_check};
}

}  // namespace closim
