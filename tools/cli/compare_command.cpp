// closim compare
#include <nlohmann/json.hpp>

#include "tools/cli/console.hpp"
#include "tools/commands/answers.hpp"
#include "tools/pages/compare_page.hpp"
#include "tools/pages/saved_page.hpp"
#include "tools/report/compare_text.hpp"
#include "tools/report/progress_bar.hpp"

namespace closim::cli {
namespace {

void run_compare(const Arguments& arguments) {
  std::vector<ScenarioSource> sources;
  for (const std::string& name : arguments.all("SCENARIO")) sources.push_back(open_scenario(name));
  sources = sources_to_compare(sources, arguments.overrides);
  std::vector<std::filesystem::path> taken;
  for (const ScenarioSource& source : sources)
    std::ranges::copy(source.stored_result ? std::vector{source.file} : read_scenario(source).inputs,
                      std::back_inserter(taken));
  const auto html = open_output(arguments, "--html", taken);

  const Comparison comparison =
      compare_scenarios(sources, arguments.force, ProgressBar(!arguments.quiet).updater());
  print_warnings(comparison.warnings, arguments);
  if (html) html->save(saved_page(compare_page(comparison)));
  arguments.json ? print_json(compare_json(comparison)) : print(compare_report(comparison).text());
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Set scenarios or stored results side by side",
          {{.name = "SCENARIO",
            .placeholder = "",
            .help = "Two or more YAML files, stored results or built-in examples. The first is the baseline",
            .required = true,
            .repeats = true},
           html_parameter()},
          {"closim compare infiniband.yaml ethernet.yaml --html study.html",
           "closim compare a.json b.json --set economics.gpu_usd=30000"},
          run_compare};
}

}  // namespace closim::cli
