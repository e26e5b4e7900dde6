// A report names the cause of each loss, and leads with the job that suffers most.
#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/cli.hpp"
#include "support/imports.hpp"
#include "support/packets.hpp"
#include "support/property.hpp"
#include "support/random_scenarios.hpp"
#include "support/scenarios.hpp"
#include "tools/report/result_report.hpp"

namespace closim::tests {
namespace {

TEST_CASE("a straggler is a cause of its own, with its GPU's name") {
  const std::string file = fault_input("causes-misnamed/straggler.yaml");
  const Result result = what_if(file, {"jobs.0.training.iterations=1"});
  const JobResult& job = result.jobs[0];
  const JobResult steady = run(file, {"jobs.0.training.iterations=1", "jobs.0.training.stragglers="}).jobs[0];
  CHECK_THAT(job.lost.value().stragglers.seconds(), near((job.time - steady.time).seconds(), 0.01));
  CHECK_THAT(job.training.value().bubble_s, near(steady.training.value().bubble_s, 0.25));
  REQUIRE(job.slow_gpus.size() == 1);
  CHECK_THAT(terminal_report(result), has("The straggler is") && has(job.slow_gpus[0]));
  CHECK(result.what_if.value().at(0).name == "Replace " + job.slow_gpus[0]);
}

TEST_CASE("a slowed link is listed at the speed that it has") {
  const Result result = run(fault_input("causes-misnamed/slow-nic.yaml"));
  const LinkLoad& hottest = result.congestion.value().hottest_links.at(0).load;
  CHECK((hottest.from == "host21/nic3" || hottest.to == "host21/nic3"));
  CHECK(hottest.speed.gbps() == 100);
  CHECK_THAT(hottest.utilization, near(hottest.bytes / 12.5e9 / result.jobs[0].time.seconds(), 1e-6));
  CHECK_THAT(terminal_report(result), has("slowed to 100 Gb/s"));
}

TEST_CASE("a link that is slowed for a time is full while it limits its flow") {
  const Result result =
      run(simple("hosts: 2", "{traffic: {pattern: shift, size: 1GB}}"),
          {"faults=[{link: {from: host0/nic0, to: leaf0}, speed: 25%, at: 5ms, until: 25ms}]"});
  CHECK_THAT(result.jobs[0].time.seconds(), near(35e-3));
  CHECK_THAT(result.congestion.value().hottest_links.at(0).load.utilization, near(1, 1e-6));
}

TEST_CASE("a sprayed flow that crosses a congestion tree's root is no victim of it") {
  const Result result =
      run("tiny", {"engine=packet", "network.transport=roce", "jobs.0.collective.size=160MB"});
  // The 8 hosts of a leaf have 56 flows among themselves.
  int at_uplinks = 0;
  for (const CongestionTree& tree : result.congestion->trees) {
    if (!tree.to.starts_with("spine")) continue;
    ++at_uplinks;
    CHECK(tree.victim_count == 56);
  }
  CHECK(at_uplinks == 4);
}

TEST_CASE("a job within one site loses nothing to the links between sites") {
  const JobResult job = run(fault_input("negative-best-time/a.yaml")).jobs[1];
  CHECK(job.lost.value().best == job.time);
}

TEST_CASE("no cause of lost time is negative or over the whole") {
  check_property(60, [] {
    const RandomFabric fabric =
        draw(0, 2) > 0
            ? draw_fabric()
            : RandomFabric{
                  fmt::format(
                      "fabric: {{hosts: 8, sites: {{count: 2, distance_km: {}, oversubscription: {}}}}}\n",
                      draw(1, 100), draw(1, 4)),
                  64};
    const bool on_packets = draw(0, 3) == 0;
    const std::string first = on_packets ? draw_traffic(fabric.gpus / 2) : draw_training(fabric.gpus / 2);
    const std::string yaml = fabric.yaml + draw_network({"ecmp", "spray", "adaptive"}) +
                             fmt::format("jobs: [{}, {}]\n", first, draw_traffic(draw(2, fabric.gpus / 2)));
    Settings settings = {draw_one({"faults=[]", "faults=[{random_links: 20%, speed: 50%}]"})};
    if (on_packets) settings.insert(settings.end(), {"engine=packet", "network.transport=roce"});
    for (const JobResult& job : run(yaml, settings).jobs) {
      const LostTime& lost = job.lost.value();
      for (const Time part : {lost.best, lost.capacity, lost.collisions, lost.placement, lost.stragglers,
                              lost.faults, lost.queues})
        EXPECT(part >= Time{} && part <= job.time);
      EXPECT(lost.best + lost.total() == job.time);
      EXPECT(lost.between_sites.value_or(Time{}) >= Time{} &&
             lost.between_sites.value_or(Time{}) <= lost.capacity);
    }
  });
}

TEST_CASE("run, sweep, compare and design count the job that suffers most") {
  const std::string file = fault_input("sweep-hides-victim/a.yaml");
  const ScratchFolder folder;
  const nlohmann::json thin = cli_json({"run", file, "--set", "fabric.oversubscription=3"});
  CHECK(thin["worst_job"] == "moe-tenant");
  CHECK(thin["worst_slowdown"] == thin["jobs"][1]["slowdown"]);
  CHECK_THAT(cli({"run", file, "--set", "fabric.oversubscription=3"}).out.substr(0, 100),
             has("moe-tenant suffers most"));

  const ProgramRun sweep =
      cli({"sweep", file, "--vary", "fabric.oversubscription=1,3,7", "--out", folder.path("out")});
  std::string text = sweep.out;
  std::ranges::replace(text, '\n', ' ');
  CHECK_THAT(text, has("Tokens are cheapest with 1:1 oversubscription") &&
                       has("The fastest point is 1:1 oversubscription") && has("moe-tenant"));
  CHECK_THAT(folder.read("out/results.csv"), has("worst_slowdown") && has("worst_job"));

  CHECK(cli_json({"compare", folder.write("thin.json", thin.dump()), file})["chosen"] == 1);

  const Settings few = {
      "design", file, "--set",
      "design={oversubscription: [1, 3], tiers: [auto], rails: [1], planes: [1], routing: [adaptive]}"};
  CHECK(cli_json(few)["chosen"]["oversubscription_per_tier"][0] == 1);
  Settings first = few;
  first.insert(first.end(), {"--judge", "first"});
  CHECK(cli_json(first)["chosen"]["oversubscription_per_tier"][0] == 3);
}

}  // namespace
}  // namespace closim::tests
