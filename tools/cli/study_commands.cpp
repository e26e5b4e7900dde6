// closim sweep, design, layout and compare
#include "tools/cli/console.hpp"

namespace closim::cli {
namespace {

Parameter free_parameter() {
  return key_flag("layout.free", "--free", "A,B",
                  "Keys of the layout to search although the job states them, or all");
}
Parameter simulations_parameter() {
  return key_flag("layout.simulations", "--simulations", "N", "The most layouts to simulate");
}

void run_sweep_command(const Arguments& arguments) {
  Request request{.sources = {open_source(arguments)}};
  for (const std::string& assignment : arguments.all("--vary"))
    request.axes.push_back(parse_axis(assignment, {"--vary"}));
  if (arguments.has("--seeds")) request.seeds = arguments.count("--seeds", 1);
  if (arguments.has("--memory")) request.memory = parse_size(arguments["--memory"], {"--memory"});
  respond(arguments, request);
}

void run_search(const Arguments& arguments) {
  Request request{.sources = {open_source(arguments)}};
  Value& document = request.sources[0].document;
  apply_flags(document, arguments);
  for (const std::string& assignment : arguments.all("--vary")) {
    const SweepAxis axis = parse_axis(assignment, {"--vary"});
    apply_override(
        document,
        fmt::format("layout.{}=[{}]", axis.key.substr(axis.key.rfind('.') + 1), fmt::join(axis.values, ", ")),
        "--vary");
  }
  request.layouts_shown = arguments.count("--top", request.layouts_shown);
  respond(arguments, request);
}

void run_compare(const Arguments& arguments) {
  Request request{.settings = arguments.overrides};
  for (const std::string& name : arguments.all("SCENARIO")) request.sources.push_back(open_scenario(name));
  respond(arguments, request);
}

}  // namespace

Command sweep_command() {
  return {
      "sweep",
      "Run every combination of some keys' values",
      with_study_flags(
          {scenario_parameter(),
           {.name = "--vary",
            .placeholder = "KEY=A,B,C",
            .help = "Values of one key, or a range such as 1..8 or 512..4096x2",
            .repeats = true},
           {"--seeds", "N", "Run each point with this many seeds"},
           {"--out", "DIR", "The folder to fill or resume; the default is NAME-sweep", false, {}, "-o"},
           {"--html", "FILE", "Write a copy of report.html"},
           {"--memory", "SIZE", "For all points that run at once; the default is half of the machine's"}}),
      {"closim sweep tiny --vary fabric.levels.0.up=1..8 --vary network.routing=ecmp,spray --out sweep",
       "closim sweep my.yaml --vary fabric.oversubscription=1,2,3,7 --seeds 5 --slurm"},
      run_sweep_command};
}

Command design_command() {
  return {"design",
          "Search for the fabrics with the best trade of cost against time",
          with_study_flags(
              {scenario_parameter(),
               key_flag("fabric.gpus", "--gpus", "N", "In place of the scenario's size"),
               key_flag("design.switch", "--switch", "A,B",
                        "The candidate switches; the default is the scenario's"),
               key_flag("design.tiers", "--tiers", "A,B", "The default is auto,3"),
               key_flag("design.oversubscription", "--oversubscription", "A,B",
                        "The default is 1,2,3,7,[1,3],[1,7]"),
               key_flag("design.rails", "--rails", "A,B", "The default is auto,1"),
               key_flag("design.planes", "--planes", "A,B", "The default is auto,2,4,8"),
               key_flag("design.routing", "--routing", "A,B",
                        "The default is spray,ecmp, or on InfiniBand ar_updn,ftree"),
               key_flag("design.objective", "--objective", "NAME", "What to choose by; the default is time",
                        {"time", "cost_per_token"}),
               key_flag("design.judge", "--judge", "JOBS",
                        "The jobs whose time counts; the default is worst, the one that suffers most",
                        {"worst", "first", "all"}),
               key_flag("design.layout", "--layout", "",
                        "Give each design the fastest layout of the training job"),
               free_parameter(),
               simulations_parameter(),
               key_flag("design.max_cost", "--max-cost", "USD", "Such as 250M"),
               key_flag("design.max_power", "--max-power", "POWER", "Such as 2MW"),
               key_flag("design.max_slowdown", "--max-slowdown", "RATIO", "Such as 1.05"),
               key_flag("design.resolution", "--resolution", "SHARE",
                        "The least gain in time that counts; the default is 0.01%, or 1% in a large search"),
               {"--output", "FILE", "Write the chosen design as a scenario", false, {}, "-o"},
               html_parameter()}),
          {"closim design my.yaml --switch sn5600,qm9700 --max-slowdown 1.05 -o chosen.yaml",
           "closim design my.yaml --max-cost 20M --html design.html",
           "closim design my.yaml --objective cost_per_token --layout --free all"},
          run_search};
}

Command layout_command() {
  return {
      "layout",
      "Search for the fastest parallel layout of a training job",
      with_study_flags({scenario_parameter(),
                        free_parameter(),
                        simulations_parameter(),
                        {.name = "--vary",
                         .placeholder = "KEY=A,B,C",
                         .help = "Try just these values of one key, as in tp=4,8",
                         .repeats = true},
                        {"--top", "N", "Layouts to show; the default is 5"},
                        {"--output", "FILE", "Write the scenario with the fastest layout", false, {}, "-o"}}),
      {"closim layout my.yaml -o best.yaml", "closim layout deepseek-v3-2k --free all",
       "closim layout my.yaml --vary schedule=1f1b --vary tp=4,8"},
      run_search};
}

Command compare_command() {
  return {
      "compare",
      "Set scenarios or stored results side by side",
      with_study_flags(
          {{.name = "SCENARIO",
            .placeholder = "",
            .help = "Two or more YAML files, stored results or built-in examples. The first is the baseline",
            .required = true,
            .repeats = true},
           html_parameter()}),
      {"closim compare infiniband.yaml ethernet.yaml --html study.html",
       "closim compare a.json b.json --set economics.gpu_usd=30000"},
      run_compare};
}

}  // namespace closim::cli
