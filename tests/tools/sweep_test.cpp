#include <fmt/core.h>
#include <cmath>
#include <filesystem>

#include "base/csv.hpp"
#include "sim/scenario/sweep_plan.hpp"
#include "support/browser.hpp"
#include "support/cli.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

using Words = std::vector<std::string>;

Words sweep_of(const std::string& folder, const Words& more = {}) {
  Words words = {"sweep",  "tiny",
                 "--vary", "fabric.levels.0.up=1..8x2",
                 "--vary", "network.routing=spray,ecmp",
                 "--vary", "jobs.0.collective.size=1.6GB,16MB",
                 "--out",  folder};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

TEST_CASE("values split outside brackets, and ranges count up") {
  CHECK(parse_axis("k=[1, 7],{a: 1, b: 2}, 3:1,../x", {}).values ==
        Words{"[1, 7]", "{a: 1, b: 2}", "3:1", "../x"});
  CHECK(parse_axis("k=1..3,0.1..0.3+0.1,1k..4kx2", {}).values ==
        Words{"1", "2", "3", "0.1", "0.2", "0.3", "1000", "2000", "4000"});
  CHECK_THROWS_WITH(parse_axis("k=3..1", {}), has("does not rise"));
  CHECK_THROWS_WITH(parse_axis("k=1..1000000000", {}), has("over 100,000"));
}

TEST_CASE("each row of a sweep is its point run alone, in the order given") {
  const ScratchFolder folder;
  REQUIRE(cli(sweep_of(folder.path("out"))).status == 0);
  const std::string csv = folder.read("out/results.csv");
  int point = 0;
  for (CsvReader row(csv, "",
                     {"fabric.levels.0.up", "network.routing", "jobs.0.collective.size", "status",
                      "jobs.0.time_s", "fabric.cost_usd"},
                     {});
       row.next_row(); ++point) {
    const int uplinks = 1 << point / 4;
    CHECK(row.cell(0) == std::to_string(uplinks));
    CHECK(row.cell(3) == "ok");
    nlohmann::json alone =
        cli_json({"run", "tiny", "--set", fmt::format("fabric.levels.0.up={}", row.cell(0)), "--set",
                  fmt::format("network.routing={}", row.cell(1)), "--set",
                  fmt::format("jobs.0.collective.size={}", row.cell(2))});
    nlohmann::json stored = nlohmann::json::parse(folder.read(fmt::format("out/points/{:05}.json", point)));
    alone.erase("run");
    stored.erase("run");
    stored.erase("made_from");
    CHECK(stored == alone);
    CHECK(row.cell(5) == alone["fabric"]["cost_usd"].dump());
    // A leaf sends 6.4 GB over its uplinks, and a NIC 1.5 GB.
    if (point % 4 == 0)
      CHECK_THAT(std::stod(std::string(row.cell(4))), near(std::max(6.4e9 / uplinks, 1.5e9) / line_rate));
  }
  CHECK(point == 16);
}

TEST_CASE("local, sharded, resumed and Slurm sweeps give the same rows") {
  const ScratchFolder folder;
  REQUIRE(cli(sweep_of(folder.path("local"), {"--threads", "3", "--memory", "1MB"})).status == 0);
  const std::string rows = folder.read("local/results.csv");
  for (const std::string shard : {"2/3", "1/3", "3/3"}) {
    CHECK(!std::filesystem::exists(folder.path("shards/results.csv")));
    CHECK(cli(sweep_of(folder.path("shards"), {"--shard", shard})).status == 0);
  }
  CHECK(folder.read("shards/results.csv") == rows);

  // What a kill or a crash leaves: a point missing, one cut short, a draft, and no table.
  const auto kept = std::filesystem::last_write_time(folder.path("shards/points/00000.json"));
  for (const std::string lost : {"shards/points/00003.json", "shards/results.csv"})
    std::filesystem::remove(folder.path(lost));
  folder.write("shards/points/00004.json", "{\"schema\":");
  folder.write("shards/points/00003.json.1.part", "{");
  CHECK(cli(sweep_of(folder.path("shards"))).status == 0);
  CHECK(folder.read("shards/results.csv") == rows);
  CHECK(std::filesystem::last_write_time(folder.path("shards/points/00000.json")) == kept);

  // Only the partition that the options name takes jobs.
  const ScratchFolder cluster;
  Words command = sweep_of(folder.path("it's $slurm"),
                           {"--slurm", "--shards", "3", "--sbatch=-p work --comment 'two words'"});
  command.insert(command.begin(), {TEST_DATA "/../support/with-slurm", cluster.path(), CLOSIM_PROGRAM});
  const ProgramRun outcome = run_program(command);
  INFO(outcome.err << cluster.read("controller.log") << cluster.read("node.log"));
  REQUIRE(outcome.status == 0);
  CHECK(folder.read("it's $slurm/results.csv") == rows);
  CHECK(std::filesystem::exists(folder.path("it's $slurm/logs/shard-3.log")));
}

TEST_CASE("a failed point is a row, and a folder of anything else is refused") {
  const ScratchFolder folder;
  const Words words = {"sweep", "tiny", "--vary", "fabric.levels.0.up=2,99", "--out", folder.path("out")};
  CHECK(cli(words).status == 1);
  const std::string rows = folder.read("out/results.csv");
  CHECK_THAT(rows, has("\n2,ok,,") && has("\n99,failed,") && has("ports"));
  Words other = words;
  other.insert(other.end(), {"--set", "seed=2"});
  CHECK_THAT(cli(other).err, has("another scenario"));
  CHECK(folder.read("out/results.csv") == rows);
  CHECK_THAT(cli({"sweep", "tiny", "--seeds", "2", "--out", folder.path()}).err, has("not a sweep's"));
  CHECK(cli({"sweep", "tiny", "--vary", "fabric.gpsu=1,2", "--out", folder.path("typo")}).status == 2);
  CHECK(!std::filesystem::exists(folder.path("typo")));

  const Words traffic = {"sweep",   folder.write("s.yaml", simple("hosts: 2", "{traffic: {file: t.csv}}")),
                         "--seeds", "2",
                         "--out",   folder.path("traffic")};
  folder.write("t.csv", "src,dst,bytes\n0,1,5");
  CHECK(cli(traffic).status == 0);
  folder.write("t.csv", "src,dst,bytes\n0,1,6");
  CHECK_THAT(cli(traffic).err,
             has("2 stored points came from another version of closim or from other input files"));
}

TEST_CASE("a sweep block repeats over seeds, and its page opens without errors") {
  const ScratchFolder folder;
  const std::string yaml =
      "name: '<script>alert(1)</script>'\n" +
      simple("hosts: 64, switch: {ports: 16, port_speed: 400G}",
             "{traffic: {pattern: permutation, size: 1GB}}") +
      "sweep: {seeds: 3, vary: {fabric.oversubscription: [1, [3]], network.routing: [ecmp]}}";
  const nlohmann::json summary = cli_json({"sweep", "-", "--out", folder.path("out")}, yaml)["summary"];
  REQUIRE(summary.size() == 2);
  double sum = 0;
  double squares = 0;
  for (const std::string seed : {"1", "2", "3"}) {
    const double time = seconds(yaml, {"network.routing=ecmp", "fabric.oversubscription=3", "seed=" + seed});
    sum += time;
    squares += time * time;
  }
  CHECK_THAT(summary[1]["mean_s"].get<double>(), near(sum / 3));
  CHECK_THAT(summary[1]["deviation_s"].get<double>(), near(std::sqrt((squares - sum * sum / 3) / 2), 1e-6));
  CHECK((summary[0]["on_frontier"] == true && summary[1]["on_frontier"] == true));

  CHECK_THAT(open_page(folder.path("out/report.html")),
             has("The cheapest point") && has("&lt;script&gt;") && !has("<script>"));
}

TEST_CASE("a sweep's headline weighs savings against the fastest point, and compares only equal work") {
  const ScratchFolder folder;
  int number = 0;
  const auto headline = [&](const std::string& axis) {
    std::string text =
        cli({"sweep", "tiny", "--vary", axis, "--out", folder.path(std::to_string(++number))}).out;
    std::ranges::replace(text, '\n', ' ');
    return text;
  };
  // One uplink takes 128 ms, where the NICs need 30.
  CHECK_THAT(headline("fabric.levels.0.up=1,8"),
             has("The fastest point is 8 uplinks for each leaf, at 30 ms") && has("+326.7%"));
  CHECK_THAT(headline("jobs.0.collective.size=1MB,1GB"), has("different amounts of work") && !has("fastest"));
  CHECK_THAT(headline("fabric.gpus=12,16"), has("their totals do not compare") && !has("saves"));
}

}  // namespace

}  // namespace closim::tests
