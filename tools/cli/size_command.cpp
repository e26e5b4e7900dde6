// closim size
#include <array>

#include "base/overrides.hpp"
#include "sim/scenario/simulation.hpp"
#include "tools/cli/console.hpp"
#include "tools/pages/result_page.hpp"
#include "tools/pages/saved_page.hpp"

namespace closim::cli {
namespace {

// Each sets the fabric key of its name.
constexpr std::array<std::string_view, 6> fabric_flags = {"--gpus", "--hosts",  "--racks",
                                                          "--host", "--switch", "--oversubscription"};

ScenarioSource source_of(const Arguments& arguments) {
  if (arguments.has("SCENARIO")) return open_scenario(arguments["SCENARIO"]);
  if (!arguments.has("--gpus") && !arguments.has("--hosts") && !arguments.has("--racks") &&
      arguments.overrides.empty()) {
    throw InputError({"closim size"}, "there is nothing to size; give a scenario, --gpus N or --racks N");
  }
  ScenarioSource source{parse_yaml("fabric: {}", ""), {}, "sizing"};
  source.document.relocate({"closim size"});
  return source;
}

void run_size(const Arguments& arguments) {
  ScenarioSource source = source_of(arguments);
  bool resized = false;
  for (const std::string_view flag : fabric_flags) {
    if (!arguments.has(flag)) continue;
    apply_override(source.document, "fabric." + std::string(flag.substr(2)) + '=' + arguments[flag],
                   std::string(flag));
    resized = true;
  }
  // The jobs were written for another fabric, and may not fit this one.
  if (resized) apply_override(source.document, "jobs=[]", "closim size");
  apply_overrides(source.document, arguments);
  const Scenario scenario = load_scenario(source, Depth::routes, arguments.force);
  std::vector<std::filesystem::path> taken = scenario.inputs;
  const auto html = open_output(arguments, "--html", taken);
  const Result result = with_progress(
      arguments, page_observer(html != nullptr),
      [&](const Observer& observer) { return size_fabric(scenario, observer, arguments.has("--explain")); });
  if (html) html->save(saved_page(result_page(result)));
  print_result(result, arguments);
}

}  // namespace

Command size_command() {
  return {"size",
          "Count a fabric's switches, cables and racks, with cost, power and bisection",
          {scenario_parameter(false),
           {"--gpus", "N", "The size in GPUs"},
           {"--hosts", "N", "The size in hosts"},
           {"--racks", "N", "The size in racks"},
           {"--host", "NAME", "A host from the catalog"},
           {"--switch", "NAME", "A switch from the catalog"},
           {"--oversubscription", "RATIO", "At the leaves, such as 3 or 3:1"},
           {"--explain", "", "Work the arithmetic step by step"},
           html_parameter()},
          {"closim size --gpus 100k --switch qm9700", "closim size --racks 512 --oversubscription 3:1",
           "closim size superpod-x10 --explain"},
          run_size};
}

}  // namespace closim::cli
