// closim routes
#include "tools/cli/console.hpp"

namespace closim::cli {
namespace {

void run_routes(const Arguments& arguments) {
  const Scenario scenario = load_scenario(Depth::routes, arguments);
  std::vector<std::filesystem::path> taken = scenario.inputs;
  const auto lfts = open_output(arguments, "--lfts", taken);
  TextSink write;
  if (lfts) write = [&](std::string_view text) { lfts->write(text); };
  const Result result = with_progress(
      arguments, {}, [&](const Observer& observer) { return grade_fabric(scenario, write, observer); });
  if (lfts) lfts->commit();
  print_result(result, arguments);
}

}  // namespace

Command routes_command() {
  return {"routes",
          "Route the fabric and grade the routes",
          {scenario_parameter(), {"--lfts", "FILE", "Write the forwarding tables as OpenSM dumps them"}},
          {"closim routes tiny --set network.routing=minhop",
           "closim routes my-cluster.yaml --lfts opensm-lfts.dump"},
          run_routes};
}

}  // namespace closim::cli
