// closim sweep
#include <fmt/core.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/slurm_array.hpp"
#include "tools/commands/answers.hpp"
#include "tools/pages/saved_page.hpp"
#include "tools/pages/sweep_page.hpp"
#include "tools/report/progress_bar.hpp"
#include "tools/report/sweep_text.hpp"

namespace closim::cli {
namespace {

constexpr std::uint32_t usual_shards = 16;

SweepPlan plan_of(Value& document, const Arguments& arguments) {
  std::vector<SweepAxis> axes;
  for (const std::string& assignment : arguments.all("--vary"))
    axes.push_back(parse_axis(assignment, {"--vary"}));
  return plan_sweep(document, axes,
                    arguments.has("--seeds") ? std::optional(arguments.count("--seeds", 1)) : std::nullopt);
}

// Shards may count from 0 or from 1: shard 0 is shard N.
std::pair<std::uint64_t, std::uint64_t> shard_of(const Arguments& arguments) {
  if (!arguments.has("--shard")) return {0, 1};
  const Location where{"--shard"};
  if (arguments.has("--slurm")) throw InputError(where, "Slurm picks the shards; give --shard or --slurm");
  const Names parts = split(arguments["--shard"], '/');
  const std::uint64_t count = parts.size() == 2 ? parse_count(parts[1], where) : 0;
  if (count == 0 || parse_count(parts[0], where) > count)
    throw InputError(where, "expected I/N with I from 1 to N; write it like 2/8");
  return {parse_count(parts[0], where) % count, count};
}

void run_here(const ScenarioSource& source, const SweepPlan& plan, const std::vector<std::uint32_t>& points,
              SweepFolder& folder, const Arguments& arguments) {
  std::optional<Bytes> memory;
  if (arguments.has("--memory")) memory = parse_size(arguments["--memory"], {"--memory"});
  run_sweep_here(source, plan, points, store_in(folder), memory, arguments.force,
                 ProgressBar(!arguments.quiet).updater());
}

void run_on_slurm(std::uint32_t points, const SweepFolder& folder, const Arguments& arguments) {
  std::vector<std::string> command = {std::filesystem::read_symlink("/proc/self/exe").string(), "sweep",
                                      arguments["SCENARIO"]};
  for (const std::string& assignment : arguments.overrides)
    command.insert(command.end(), {"--set", assignment});
  for (const std::string_view flag : {"--vary", "--seeds", "--out", "--memory"}) {
    for (const std::string& value : arguments.all(flag))
      command.insert(command.end(), {std::string(flag), value});
  }
  if (arguments.force) command.emplace_back("--force");
  const std::filesystem::path logs = folder.path() / "logs";
  create_directory(logs);
  if (!run_slurm_array(command, std::clamp(arguments.count("--shards", usual_shards), 1U, points),
                       arguments.has("--sbatch") ? arguments["--sbatch"] : "", logs)) {
    print_warning(
        {"slurm-failure", fmt::format("Slurm reports a failure. The shards' logs are in {}.", logs.string())},
        arguments);
  }
}

void report_sweep(const ScenarioSource& source, const SweepTable& table, const SweepFolder& folder,
                  OutputFile* html, const Arguments& arguments) {
  const SweepSummary summary = summarize_sweep(table);
  const std::string page = saved_page(sweep_page(source.label(), summary));
  folder.write("results.csv", sweep_csv(table));
  folder.write("report.html", page);
  if (html != nullptr) html->save(page);
  if (arguments.json) {
    Json json = json_head(source.document, {});
    json.update(sweep_json(table, summary));
    print_json(json);
  } else {
    print(fmt::format("{}\nWrote results.csv and report.html in {}\n", sweep_text(summary),
                      folder.path().string()));
  }
}

void run_sweep(const Arguments& arguments) {
  if (arguments.has("--slurm") && arguments["SCENARIO"] == "-")
    throw InputError({"--slurm"}, "Slurm's tasks cannot read standard input; save the scenario in a file");
  if (!arguments.has("--slurm") && (arguments.has("--sbatch") || arguments.has("--shards")))
    throw InputError({"closim sweep"}, "--sbatch and --shards are for Slurm; add --slurm");
  ScenarioSource source = open_source(arguments);
  const SweepPlan plan = plan_of(source.document, arguments);
  const auto [shard, shards] = shard_of(arguments);
  source.traces = std::make_shared<TraceCache>();
  const SweepInputs inputs = find_inputs(source, plan);
  std::vector<std::filesystem::path> taken = inputs.files;
  if (arguments.has("--out") && arguments["--out"] == "-")
    throw InputError({"--out"}, "a sweep fills a folder, and not standard output; give a folder's name");
  SweepFolder folder(arguments.has("--out")
                         ? arguments["--out"]
                         : std::filesystem::path(source.name).filename().string() + "-sweep",
                     {"--out"}, source, plan, inputs);
  taken.insert(taken.end(), {source.file, folder.path() / "results.csv", folder.path() / "sweep.json"});

  const auto html = open_output(arguments, "--html", taken);
  std::vector<std::uint32_t> own;
  std::vector<std::uint32_t> others;
  for (std::uint32_t point = 0; point < plan.points(); ++point)
    ((point + 1) % shards == shard ? own : others).push_back(point);
  SweepTable table(plan);
  table.load(folder);
  const auto is_done = [&](std::uint32_t point) { return table.rows[point].done; };
  std::vector<std::uint32_t> missing = own;
  std::erase_if(missing, is_done);
  print_warnings(folder.warn_of_outdated(missing), arguments);
  if (!missing.empty() && arguments.has("--slurm")) {
    run_on_slurm(plan.points(), folder, arguments);
  } else if (!missing.empty()) {
    run_here(source, plan, missing, folder, arguments);
  }

  table.load(folder);
  std::erase_if(others, is_done);
  std::size_t failed = 0;
  for (std::uint32_t point = 0; point < plan.points(); ++point)
    failed += !table.rows[point].error.empty() && (others.empty() || (point + 1) % shards == shard) ? 1 : 0;
  if (others.empty()) {
    report_sweep(source, table, folder, html.get(), arguments);
  } else {
    arguments.json
        ? print_json({{"points_left", others.size()}})
        : print(fmt::format(
              "This shard is done. Other shards have {} left, and the last one writes the report.\n",
              format_count(others.size(), "point")));
  }
  if (failed > 0)
    throw std::runtime_error(
        fmt::format("{} of {} failed", format_count(failed), format_count(plan.points(), "point")));
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "Run every combination of some keys' values",
          {scenario_parameter(),
           {.name = "--vary",
            .placeholder = "KEY=A,B,C",
            .help = "Values of one key, or a range such as 1..8 or 512..4096x2",
            .repeats = true},
           {"--seeds", "N", "Run each point with this many seeds"},
           {"--out", "DIR", "The folder to fill or resume; the default is NAME-sweep", false, {}, "-o"},
           {"--html", "FILE", "Write a copy of report.html"},
           {"--memory", "SIZE", "For all points that run at once; the default is half of the machine's"},
           {"--shard", "I/N", "Run only every Nth point"},
           {"--slurm", "", "Run the shards as a Slurm job array, and wait for them"},
           {"--shards", "N", "Tasks in that array; the default is 16"},
           {"--sbatch", "OPTIONS", "For sbatch, as in --sbatch='-p batch -c 8'"}},
          {"closim sweep tiny --vary fabric.levels.0.up=1..8 --vary network.routing=ecmp,spray --out sweep",
           "closim sweep my.yaml --vary fabric.oversubscription=1,2,3,7 --seeds 5 --slurm"},
          run_sweep};
}

}  // namespace closim::cli
