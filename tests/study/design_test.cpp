#include <fmt/core.h>
#include <set>

#include "support/browser.hpp"
#include "support/cli.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {

namespace {

using Trades = std::set<std::pair<double, double>>;

const std::string design_site =
    "fabric: {gpus: 256, host: {gpus: 4, nics: 4, nic_speed: 400G}, switch: {ports: 32, port_speed: 400G}}\n";

TEST_CASE("design finds the frontier of the full sweep") {
  const std::string yaml =
      design_site +
      GENERATE(as<std::string>(),
               "jobs: [{collective: {op: alltoall, size: 64MB, group: 32}, placement: random}]\nnetwork: "
               "{transport: ideal}",
               "jobs: [{collective: {op: allreduce, size: 1GB}}]\nnetwork: {transport: ideal}",
               "jobs: [{training: {model: llama3-8b, tp: 4, pp: 2, iterations: 2}, placement: fragmented}]");
  const ScratchFolder folder;
  std::vector<std::string> sweep = {"sweep", "-", "--out", folder.path("out"), "--set", "diagnose=false"};
  std::vector<std::string> design = {"design", "-"};
  for (const auto& [key, values] :
       std::vector<std::pair<std::string, std::string>>{{"tiers", "auto"},
                                                        {"oversubscription", "1,2,3,7"},
                                                        {"rails", "1,2"},
                                                        {"planes", "1,2"},
                                                        {"routing", "ecmp,spray"}}) {
    sweep.insert(sweep.end(),
                 {"--vary", fmt::format("{}.{}={}", key == "routing" ? "network" : "fabric", key, values)});
    design.insert(design.end(), {"--" + key, values});
  }
  Trades swept;
  const nlohmann::json summary = cli_json(sweep, yaml)["summary"];
  for (const nlohmann::json& point : summary) {
    if (point["on_frontier"]) swept.emplace(point["cost_usd"], point["mean_s"]);
  }
  const nlohmann::json result = cli_json(design, yaml);
  Trades found;
  for (const nlohmann::json& point : result["frontier"]) found.emplace(point["cost_usd"], point["time_s"]);
  CHECK(found == swept);
  // A ring runs at line rate on the cheapest fabric, so nothing dearer needs a run.
  if (yaml.find("allreduce") != std::string::npos) CHECK(result["designs"].back()["status"] == "bounded");
}

TEST_CASE("the chosen design keeps its limits, and its scenario runs from another folder") {
  const ScratchFolder folder;
  std::string rows = "src,dst,bytes\n";
  for (int rank = 0; rank < 256; ++rank) rows += fmt::format("{},{},1GB\n", rank, (rank + 128) % 256);
  folder.write("in/shift.csv", rows);
  const std::string file =
      folder.write("in/s.yaml", "name: 'a: <b>'\n" + design_site +
                                    "jobs: [{traffic: {file: shift.csv}}]\nnetwork: {transport: "
                                    "ideal}\ndesign: {max_slowdown: 3.5, planes: 1}");
  const nlohmann::json chosen = cli_json(
      {"design", file, "-o", folder.path("chosen.yaml"), "--html", folder.path("page.html")})["chosen"];
  const nlohmann::json result = cli_json({"run", folder.path("chosen.yaml")});
  CHECK(chosen["oversubscription_per_tier"][0] == 3);
  CHECK_THAT(result["jobs"][0]["time_s"].get<double>(), near(3e9 / line_rate, 1e-6));
  CHECK(result["fabric"]["cost_usd"] == chosen["cost_usd"]);
  CHECK(result["scenario"] == chosen["scenario"]);
  CHECK_THAT(open_page(folder.path("page.html")),
             has("The cheapest design within the limits") && has("Design for a: &lt;b&gt;"));

  const double budget = chosen["cost_usd"].get<double>() - 1;
  CHECK(cli_json({"design", file, "--set", "design.max_slowdown=", "--max-cost",
                  fmt::format("${}", budget)})["chosen"]["cost_usd"] <= budget);
  const ProgramRun none = cli({"design", file, "--max-power", "1kW", "-o", folder.path("none.yaml")});
  CHECK(none.status == 1);
  CHECK_THAT(none.out, has("the least power is"));
  CHECK(!std::filesystem::exists(folder.path("none.yaml")));
  CHECK_THAT(cli({"design", file, "--switch", "qm9770"}).err, has("did you mean"));
}

const std::string scattered_training =
    design_site +
    "jobs: [{training: {model: llama3-8b, tp: 4, pp: 2, global_batch: 64}, placement: random}]\n";

// The least of a field over a sweep of the same fabrics as `design_few()`'s.
double least_of_sweep(const std::string& yaml, const std::string& field) {
  const ScratchFolder folder;
  const nlohmann::json sweep =
      cli_json({"sweep", "-", "--out", folder.path("out"), "--vary", "fabric.oversubscription=1,3,7",
                "--vary", "fabric.planes=1,2", "--set", "network.routing=spray"},
               yaml);
  double least = std::numeric_limits<double>::infinity();
  for (const nlohmann::json& point : sweep["summary"]) least = std::min<double>(least, point[field]);
  return least;
}

nlohmann::json design_few(const std::string& yaml, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"design", "-", "--oversubscription", "1,3,7", "--planes", "1,2", "--tiers",
                               "auto", "--rails", "auto", "--routing", "spray"});
  return cli_json(flags, yaml);
}

TEST_CASE("design finds the cheapest token of the full sweep, after failures too") {
  const std::string yaml =
      scattered_training + GENERATE(as<std::string>(), "", "economics: {gpu_usd: 100}",
                                    "operations: {duration: 20d, failures: {link_mtbf: 100d}}");
  CHECK_THAT(
      design_few(yaml, {"--objective", "cost_per_token"})["chosen"]["usd_per_million_tokens"].get<double>(),
      near(least_of_sweep(yaml, "usd_per_million_tokens"), 1e-6));
}

TEST_CASE("design gives each fabric the layout that closim layout finds for it") {
  const std::string yaml =
      scattered_training +
      "layout: {pp: [1, 2, 4], tp: [1, 4], cp: 1, zero: 1, virtual_stages: 1, schedule: 1f1b}";
  const nlohmann::json frontier = design_few(yaml, {"--layout"})["frontier"];
  REQUIRE(!frontier.empty());
  for (const nlohmann::json& design : frontier) {
    std::vector<std::string> layout = {"layout", "-"};
    for (const std::string setting : design["set"]) {
      if (!setting.starts_with("jobs")) layout.insert(layout.end(), {"--set", setting});
    }
    CHECK(cli_json(layout, yaml)["chosen"]["step_time_s"] == design["time_s"]);
  }
}

TEST_CASE("design can judge every job") {
  // The first job stays under one leaf. The second crosses the spines, and needs all of their capacity.
  const std::string yaml =
      simple("gpus: 64, switch: {ports: 16, port_speed: 400G}",
             collective("allreduce", "1GB", "ranks: 2") + ", {traffic: {pattern: permutation, size: 1GB}}");
  CHECK(design_few(yaml, {"--max-slowdown", "1.01", "--judge",
                          "first"})["chosen"]["oversubscription_per_tier"][0] == 7);
  CHECK(design_few(yaml, {"--max-slowdown", "1.01"})["chosen"]["oversubscription_per_tier"][0] == 1);
  CHECK(design_few(yaml, {"--max-slowdown", "1.01", "--judge",
                          "all"})["chosen"]["oversubscription_per_tier"][0] == 1);
}

TEST_CASE("design tries other seeds where ECMP could change the ranking") {
  const std::string yaml =
      design_site +
      "jobs: [{training: {model: llama3-8b, tp: 4, pp: 2, global_batch: 1024}, placement: random}]";
  const nlohmann::json result = cli_json({"design", "-", "--routing", "ecmp", "--planes", "1", "--tiers",
                                          "auto", "--oversubscription", "1,2", "--max-cost", "1000M"},
                                         yaml);
  const nlohmann::json& chosen = result["chosen"];
  std::vector<double> times;
  for (const std::string seed : {"1", "2", "3"}) {
    Settings settings = chosen["set"];
    settings.push_back("seed=" + seed);
    times.push_back(run(yaml, settings).jobs[0].training.value().step_time_s);
  }
  CHECK(chosen["least_s"] == std::ranges::min(times));
  CHECK(chosen["most_s"] == std::ranges::max(times));
}

}  // namespace

}  // namespace closim::tests
