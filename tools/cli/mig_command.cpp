// closim mig

#include "tools/cli/console.hpp"
#include "tools/report/mig_report.hpp"
#include "workloads/mig/mig_parted.hpp"

namespace closim::cli {
namespace {

// The scenario's own slices are left out, as they may be the ones that do not fit.
void show_layouts(ScenarioSource source, const Arguments& arguments) {
  source.document.remove({"mig", "jobs"});
  const MigFamily& family =
      require_mig_family(read_scenario(std::move(source)).fabric.host.gpu, {"--layouts"});
  print_either({{"layouts", full_layouts_json(family)}}, full_layouts_text(family), arguments);
}

void run_mig(const Arguments& arguments) {
  if (arguments.has("--layouts")) return show_layouts(open_source(arguments), arguments);
  const Scenario scenario = read_scenario(open_source(arguments));
  const bool compares = arguments.has("--against");
  const Scenario old = compares ? read_scenario(open_scenario(arguments["--against"])) : scenario;
  if (old.mig.family != scenario.mig.family || old.mig.gpus_per_host != scenario.mig.gpus_per_host)
    throw InputError({"--against"},
                     "the two scenarios' hosts have different GPUs; compare layouts of the same hosts");
  std::vector<std::filesystem::path> taken = scenario.inputs;
  taken.insert(taken.end(), old.inputs.begin(), old.inputs.end());
  if (const auto file = open_output(arguments, "--parted", taken, OutputKind::other_yaml))
    file->save(write_mig_parted(scenario.mig));
  const std::vector<MigGroup> groups = group_gpus(scenario.mig, old.mig);
  print_warnings(scenario.warnings, arguments);
  if (!arguments.json) return print(mig_text(scenario.mig, groups, compares));
  Json json = json_head(scenario.document, scenario.warnings);
  json["mig"] = mig_json(scenario.mig, groups, compares);
  print_json(json);
}

}  // namespace

Command mig_command() {
  return {"mig",
          "Check and draw how GPUs are sliced",
          {scenario_parameter(),
           {"--against", "OLD", "List the slices added and removed since another scenario"},
           {"--parted", "FILE", "Write the layouts for mig-parted"},
           {"--layouts", "", "Draw every full layout of the scenario's GPU"}},
          {"closim mig mig-tenants", "closim mig new.yaml --against old.yaml", "closim mig tiny --layouts"},
          run_mig};
}

}  // namespace closim::cli
