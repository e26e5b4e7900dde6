#include <fmt/core.h>
#include <numeric>

#include "sim/remedies/what_if.hpp"
#include "sim/views/views.hpp"
#include "support/catch.hpp"
#include "support/imports.hpp"
#include "support/scenarios.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {

namespace {

constexpr double one_gibibyte_s = gibibyte / line_rate;

// Four leaves of eight hosts.
std::string leaves_with(int uplinks, const std::string& job) {
  return simple(fmt::format("hosts: 32, levels: [{{down: 8, up: {}}}, {{down: 4}}]", uplinks), job);
}

std::string shift_by(int distance, const std::string& more = "") {
  return fmt::format("{{traffic: {{pattern: shift, size: 1GiB, distance: {}}}, {}}}", distance, more);
}

double busiest_link_s(const Recording& recording) {
  return std::ranges::max(recording.links, {}, &LinkLoad::bytes).bytes / line_rate;
}

TEST_CASE("each cause of lost time is found alone") {
  const auto lost = [](const std::string& yaml, const Settings& settings = {}) {
    return run(yaml, settings).jobs[0].lost.value();
  };
  const LostTime capacity = lost(leaves_with(2, shift_by(8)));
  CHECK_THAT(capacity.capacity.seconds(), near(3 * one_gibibyte_s));
  CHECK(capacity.total() == capacity.capacity);

  const Recording hashed = record(leaves_with(8, shift_by(8)), {"network.routing=ecmp"});
  CHECK(hashed.result.jobs[0].lost.value().collisions.seconds() >=
        busiest_link_s(hashed) - one_gibibyte_s * (1 + 1e-9));
  CHECK(hashed.result.jobs[0].lost.value().collisions ==
        hashed.result.jobs[0].time - hashed.result.jobs[0].uncontended_time);
  CHECK(hashed.result.jobs[0].lost.value().collisions > Time{});

  // Packed, one flow leaves each leaf.
  const Recording scattered = record(leaves_with(1, shift_by(1, "placement: random")));
  CHECK_THAT(scattered.result.jobs[0].lost.value().placement.seconds(),
             near(busiest_link_s(scattered) - one_gibibyte_s, 1e-6));
  CHECK(scattered.result.jobs[0].lost.value().capacity == Time{});

  const LostTime faults = lost(leaves_with(8, shift_by(8)), {"faults=[{random_links: 1, speed: 0.25}]"});
  CHECK_THAT(faults.faults.seconds(), near(3 * one_gibibyte_s));
  CHECK(faults.total() == faults.faults);
  CHECK(!run(leaves_with(2, shift_by(8)), {"diagnose=false"}).jobs[0].lost);
}

TEST_CASE("the causes add up to the job's time on both engines") {
  const Result result = run(leaves_with(2, shift_by(8, "placement: random")),
                            {"network={transport: roce, routing: ecmp}", "jobs.0.traffic.size=1MB",
                             "faults=[{random_links: 0.5, speed: 0.5}]", "engine=both"});
  for (const JobResult& job : {result.jobs[0], result.packet->jobs[0]})
    CHECK(job.lost.value().best + job.lost.value().total() == job.time);
  CHECK(result.jobs[0].lost.value().queues == Time{});
  CHECK(result.packet->jobs[0].lost.value().queues ==
        std::max(result.packet->jobs[0].healthy_time.value() - result.jobs[0].healthy_time.value(), Time{}));
}

TEST_CASE("the critical path names the collective and the slow link") {
  const JobResult job = run(leaves_with(1, collective("allreduce", "1GiB")),
                            {"faults=[{link: {from: leaf2, to: spine0}, speed: 0.1}]"})
                            .jobs[0];
  REQUIRE(job.critical_path.size() == 1);
  const CriticalTraffic& traffic = job.critical_path[0];
  CHECK(traffic.op == "allreduce");
  CHECK_THAT(traffic.delay_s, near(job.time.seconds(), 1e-6));
  CHECK((traffic.link.value().from == "leaf2" || traffic.link.value().to == "leaf2"));
  CHECK((traffic.link.value().from == "spine0" || traffic.link.value().to == "spine0"));
}

// The remedies for a scenario under ECMP with slow links, each compared with a run of its own settings.
std::vector<Remedy> checked_remedies(const std::string& yaml) {
  const ScenarioSource source =
      open_text(yaml, "test", {}, "test")
          .with({"network.routing=ecmp", "faults=[{random_links: 1, speed: 0.5}]"}, "test");
  Study study;
  std::vector<Remedy> remedies =
      try_remedies(source, read_scenario(source), simulate(read_scenario(source)), study);
  for (const Remedy& remedy : remedies) {
    const Result alone = simulate(read_scenario(source.with(remedy.settings, "test")));
    CHECK(remedy.jobs[0].time == alone.jobs[0].time);
    CHECK(remedy.cost_usd == alone.fabric.bill.usd());
  }
  return remedies;
}

TEST_CASE("each remedy's time is that of the scenario with its settings") {
  const std::string yaml = simple("hosts: 48, switch: {ports: 16, port_speed: 800G}, oversubscription: 7",
                                  shift_by(14, "placement: fragmented"));
  const std::vector<Remedy> remedies = checked_remedies(yaml);
  REQUIRE(remedies.size() >= 5);
  CHECK_THAT(remedies[0].jobs[0].time.seconds(), near(one_gibibyte_s));
  CHECK(!checked_remedies(leaves_with(2, shift_by(8))).empty());
}

TEST_CASE("spraying keeps the window of each queue pair") {
  const auto time = [](const std::string& routing) {
    return seconds(leaves_with(8, shift_by(8)),
                   {"network={transport: tcp, queue_pairs: 2, routing: " + routing + "}"});
  };
  CHECK_THAT(time("spray"), near(time("ecmp"), 1e-3));
}

TEST_CASE("the load over time adds up to each tier's bytes, through a fault") {
  const Result result = simulate(
      read("fabric: {gpus: 128, switch: qm9700}\njobs: [{training: {model: llama3-8b, tp: 2, pp: 2}}]",
           {"faults=[{random_links: 0.1, speed: 0.2, at: 100ms}]"}),
      {.views = true});
  const RunHistory& history = result.views->loads.value().history.value();
  for (std::size_t tier = 0; tier < 2; ++tier)
    CHECK_THAT(std::accumulate(history.bytes()[tier].begin(), history.bytes()[tier].end(), 0.0),
               near(result.congestion.value().tiers[tier].bytes, 1e-6));
  std::uint64_t completed = 0;
  for (const auto& [purpose, durations] : history.durations()) {
    for (const auto& [time, count] : durations) completed += count;
  }
  CHECK(completed == result.run.flows);
}

}  // namespace

}  // namespace closim::tests
