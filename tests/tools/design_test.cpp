#include <fmt/core.h>
#include <set>

#include "support/browser.hpp"
#include "support/cli.hpp"
#include "support/scenarios.hpp"

namespace closim {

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
  const Outcome none = cli({"design", file, "--max-power", "1kW", "-o", folder.path("none.yaml")});
  CHECK(none.status == 1);
  CHECK_THAT(none.out, has("the least power is"));
  CHECK(!std::filesystem::exists(folder.path("none.yaml")));
  CHECK_THAT(cli({"design", file, "--switch", "qm9770"}).err, has("did you mean"));
}

}  // namespace

}  // namespace closim
