// closim run
#include "base/overrides.hpp"
#include "sim/remedies/what_if.hpp"
#include "sim/scenario/simulation.hpp"
#include "tools/cli/console.hpp"
#include "tools/pages/result_page.hpp"
#include "tools/pages/saved_page.hpp"
#include "tools/report/csv_rows.hpp"
#include "tools/report/timeline.hpp"

namespace closim::cli {
namespace {

void run_scenario(const Arguments& arguments) {
  ScenarioSource source = open_scenario(arguments["SCENARIO"]);
  if (arguments.has("--engine"))
    apply_override(source.document, "engine=" + arguments["--engine"], "--engine");
  apply_overrides(source.document, arguments);
  const Scenario scenario = load_scenario(source, Depth::jobs, arguments.force);

  std::vector<std::filesystem::path> taken = scenario.inputs;
  const auto flows = open_output(arguments, "--flows", taken);
  const auto links = open_output(arguments, "--links", taken);
  const auto timeline = open_output(arguments, "--timeline", taken);
  const auto html = open_output(arguments, "--html", taken);
  Observer observer = page_observer(html != nullptr);
  if (timeline) observer.timeline_ranks = arguments.count("--timeline-ranks", 64);
  if (flows) {
    flows->write(flows_header);
    observer.on_flow = [&](const FlowRecord& flow) { flows->write(csv_row(flow)); };
  }
  if (links) {
    links->write(links_header);
    observer.on_link = [&](const LinkLoad& link) { links->write(csv_row(link)); };
  }
  const Result result = with_progress(arguments, observer, [&](const Observer& all) {
    Result run = simulate(scenario, all);
    if (arguments.has("--what-if"))
      run.what_if = try_remedies(source, scenario, run, all.progress("what if"));
    return run;
  });

  if (timeline) {
    write_timeline(result, [&](std::string_view text) { timeline->write(text); });
  }
  if (html) html->write(saved_page(result_page(result)));
  // None takes its name unless all are written.
  for (const auto step : {&OutputFile::flush, &OutputFile::commit}) {
    for (OutputFile* const file : {flows.get(), links.get(), timeline.get(), html.get()}) {
      if (file != nullptr) (file->*step)();
    }
  }
  print_result(result, arguments);
}

}  // namespace

Command run_command() {
  return {"run",
          "Simulate a scenario's jobs",
          {scenario_parameter(),
           {"--engine", "NAME", "In place of the scenario's: flow, packet or both"},
           {"--what-if", "", "Simulate the likeliest remedies, and give the gain of each"},
           html_parameter(),
           {"--flows", "FILE", "Write a CSV row for each edge of each transfer"},
           {"--links", "FILE", "Write a CSV row for each direction of each cable"},
           {"--timeline", "FILE", "Write a JSON trace that ui.perfetto.dev opens"},
           {"--timeline-ranks", "N", "Ranks of each job that it shows; the default is 64"}},
          {"closim run tiny", "closim run meta-24k --set jobs.0.placement=random",
           "closim run my.yaml --what-if --html run.html", "closim run my.yaml --json --links links.csv"},
          run_scenario};
}

}  // namespace closim::cli
