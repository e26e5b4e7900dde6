// closim design
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/overrides.hpp"
#include "tools/cli/console.hpp"
#include "tools/commands/answers.hpp"
#include "tools/pages/design_page.hpp"
#include "tools/pages/result_page.hpp"
#include "tools/pages/saved_page.hpp"
#include "tools/report/progress_bar.hpp"

namespace closim::cli {

namespace {

// Each sets the design key of its name.
constexpr std::array<std::string_view, 6> list_flags = {"--switch", "--tiers",  "--oversubscription",
                                                        "--rails",  "--planes", "--routing"};
constexpr std::array<std::string_view, 6> value_flags = {"--objective", "--judge",        "--max-cost",
                                                         "--max-power", "--max-slowdown", "--resolution"};

ScenarioSource design_source(const Arguments& arguments) {
  ScenarioSource source = open_source(arguments);
  const auto set = [&](std::string_view flag, const std::string& value) {
    std::string key(flag.substr(2));
    std::ranges::replace(key, '-', '_');
    apply_override(source.document, fmt::format("design.{}={}", key, value), std::string(flag));
  };
  if (arguments.has("--gpus"))
    apply_override(source.document, "fabric.gpus=" + arguments["--gpus"], "--gpus");
  for (const std::string_view flag : list_flags) {
    if (arguments.has(flag))
      set(flag, fmt::format("[{}]",
                            fmt::join(parse_axis('=' + arguments[flag], {std::string(flag)}).values, ", ")));
  }
  for (const std::string_view flag : value_flags) {
    if (arguments.has(flag)) set(flag, arguments[flag]);
  }
  if (arguments.has("--layout")) set("--layout", "true");
  apply_layout_flags(source.document, arguments);
  return source.with_section("design");
}

void run_design(const Arguments& arguments) {
  const ScenarioSource source = design_source(arguments);
  Scenario given = read_scenario(source);
  given.forced = arguments.force;
  std::vector<std::filesystem::path> taken = given.inputs;
  const auto output = open_output(arguments, "--output", taken, OutputKind::chosen_scenario);
  const auto html = open_output(arguments, "--html", taken);

  const DesignAnswer answer = answer_design(source, given, ProgressBar(!arguments.quiet).updater());
  std::string text = answer.text;
  std::optional<Result> run;
  if (answer.chosen) {
    text += output ? fmt::format("\nWrote the chosen design to {}\n", arguments["--output"])
                   : '\n' + answer.chosen_yaml;
    if (output) output->save(answer.chosen_yaml);
    if (html)
      run = with_progress(arguments, page_observer(),
                          [&](const Observer& observer) { return simulate(*answer.chosen, observer); });
  }
  print_warnings(answer.warnings, arguments);
  if (html) html->save(saved_page(design_page(answer.result, run)));
  arguments.json ? print_json(answer.json) : print(text);
  if (!answer.chosen) throw std::runtime_error("no design was chosen");
}

}  // namespace

Command design_command() {
  return {
      "design",
      "Search for the fabrics with the best trade of cost against time",
      {scenario_parameter(),
       {"--gpus", "N", "In place of the scenario's size"},
       {"--switch", "A,B", "The candidate switches; the default is the scenario's"},
       {"--tiers", "A,B", "The default is auto,3"},
       {"--oversubscription", "A,B", "The default is 1,2,3,7,[1,3],[1,7]"},
       {"--rails", "A,B", "The default is auto,1"},
       {"--planes", "A,B", "The default is auto,2,4,8"},
       {"--routing", "A,B", "The default is spray,ecmp, or on InfiniBand adaptive,ftree"},
       {"--objective", "NAME", "What to choose by; the default is time", false, {"time", "cost_per_token"}},
       {"--judge",
        "JOBS",
        "The jobs whose time counts; the default is worst, the one that suffers most",
        false,
        {"worst", "first", "all"}},
       {"--layout", "", "Give each design the fastest layout of the training job"},
       free_parameter(),
       simulations_parameter(),
       {"--max-cost", "USD", "Such as 250M"},
       {"--max-power", "POWER", "Such as 2MW"},
       {"--max-slowdown", "RATIO", "Such as 1.05"},
       {"--resolution", "SHARE",
        "The least gain in time that counts; the default is 0.01%, or 1% in a large search"},
       {"--output", "FILE", "Write the chosen design as a scenario", false, {}, "-o"},
       html_parameter()},
      {"closim design my.yaml --switch sn5600,qm9700 --max-slowdown 1.05 -o chosen.yaml",
       "closim design my.yaml --max-cost 20M --html design.html",
       "closim design my.yaml --objective cost_per_token --layout --free all"},
      run_design};
}

}  // namespace closim::cli
