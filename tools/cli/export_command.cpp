// closim export
#include <nlohmann/json.hpp>

#include "tools/cli/console.hpp"
#include "topology/formats/exports.hpp"

namespace closim {
namespace {

void run_export(const Arguments& arguments) {
  const Scenario scenario = load_scenario(arguments);
  const bool to_file = arguments.has("--output") && arguments["--output"] != "-";
  if (arguments.json && !to_file)
    throw InputError({"--json"}, "the export would share standard output with the JSON; add -o PATH");
  std::vector<std::filesystem::path> taken = scenario.inputs;
  const auto file = to_file ? open_output(arguments, "--output", taken) : nullptr;
  const ExportFormat& format =
      export_formats()[find_name(arguments["--format"], names_of(export_formats())).value()];

  Warnings warnings = scenario.warnings;
  const Topology topology = build_topology(scenario.fabric, warnings);
  if (!scenario.faults.empty()) warnings.emplace_back("The export shows the fabric without its faults.");
  format.write({topology, scenario.network.routing, warnings},
               [&](std::string_view text) { file ? file->write(text) : print(text); });
  if (file) file->commit();
  print_warnings(warnings, arguments);
  if (arguments.json)
    print_json({{"format", format.name}, {"path", arguments["--output"]}, {"warnings", warnings}});
}

}  // namespace

Command export_command() {
  return {"export",
          "Write the fabric for another tool",
          {scenario_parameter(),
           {"--format", "NAME", "The format", true, names_of(export_formats())},
           {"--output", "PATH", "The default is standard output", false, {}, "-o"}},
          {"closim export tiny --format ibnetdiscover -o tiny.topo"},
          run_export};
}

}  // namespace closim
