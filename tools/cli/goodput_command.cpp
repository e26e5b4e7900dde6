// closim goodput
#include "tools/cli/console.hpp"
#include "tools/pages/result_page.hpp"
#include "tools/pages/saved_page.hpp"

namespace closim::cli {
namespace {

void run_goodput(const Arguments& arguments) {
  const Scenario scenario =
      load_scenario(open_source(arguments).with_section("operations"), Depth::jobs, arguments.force);
  std::vector<std::filesystem::path> taken = scenario.inputs;
  const auto html = open_output(arguments, "--html", taken);
  const Result result =
      with_progress(arguments, page_observer(html != nullptr),
                    [&](const Observer& observer) { return simulate_goodput(scenario, observer); });
  if (html) html->save(saved_page(result_page(result)));
  print_result(result, arguments);
}

}  // namespace

Command goodput_command() {
  return {"goodput",
          "Run the jobs through months of failures, checkpoints and restarts",
          {scenario_parameter(), html_parameter()},
          {"closim goodput meta-24k", "closim goodput my.yaml --set operations.spares=2% --html months.html",
           "closim goodput my.yaml --set operations.failures=outages.csv"},
          run_goodput};
}

}  // namespace closim::cli
