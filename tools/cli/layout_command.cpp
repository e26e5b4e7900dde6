// closim layout
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/overrides.hpp"
#include "tools/cli/console.hpp"
#include "tools/commands/answers.hpp"
#include "tools/report/progress_bar.hpp"

namespace closim::cli {
namespace {

ScenarioSource layout_source(const Arguments& arguments) {
  ScenarioSource source = open_source(arguments);
  apply_layout_flags(source.document, arguments);
  for (const std::string& assignment : arguments.all("--vary")) {
    const SweepAxis axis = parse_axis(assignment, {"--vary"});
    apply_override(
        source.document,
        fmt::format("layout.{}=[{}]", axis.key.substr(axis.key.rfind('.') + 1), fmt::join(axis.values, ", ")),
        "--vary");
  }
  source.traces = std::make_shared<TraceCache>();
  return source;
}

void run_layout(const Arguments& arguments) {
  const LayoutSpace space(layout_source(arguments));
  if (!arguments.force) require_memory(space.scenario(), Depth::routes);
  std::vector<std::filesystem::path> taken = space.scenario().inputs;
  const auto output = open_output(arguments, "--output", taken, OutputKind::chosen_scenario);
  const std::uint32_t shown = arguments.count("--top", usual_layouts_shown);

  Answer answer = answer_layout(space, shown, ProgressBar(!arguments.quiet).updater());
  if (output && !answer.chosen_yaml.empty()) {
    output->save(answer.chosen_yaml);
    answer.text += fmt::format("\nWrote the scenario with that layout to {}\n", arguments["--output"]);
  }
  print_warnings(answer.warnings, arguments);
  arguments.json ? print_json(answer.json) : print(answer.text);
  if (answer.chosen_yaml.empty()) throw std::runtime_error("no layout was chosen");
}

}  // namespace

Command layout_command() {
  return {"layout",
          "Search for the fastest parallel layout of a training job",
          {scenario_parameter(),
           free_parameter(),
           simulations_parameter(),
           {.name = "--vary",
            .placeholder = "KEY=A,B,C",
            .help = "Try just these values of one key, as in tp=4,8",
            .repeats = true},
           {"--top", "N", "Layouts to show; the default is 5"},
           {"--output", "FILE", "Write the scenario with the fastest layout", false, {}, "-o"}},
          {"closim layout my.yaml -o best.yaml", "closim layout deepseek-v3-2k --free all",
           "closim layout my.yaml --vary schedule=1f1b --vary tp=4,8"},
          run_layout};
}

}  // namespace closim::cli
