#include <thread>

#include "sim/run/run.hpp"
#include "support/catch.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

// Three leaves of two hosts, each leaf with one uplink. In both jobs, three hosts each send 100 MB to the
// next, and the jobs share the middle leaf's uplink in both directions. The buffers are small, so that
// neither job queues far ahead of the other.
Scenario two_jobs_on_one_link(const std::string& engine) {
  const std::string job = "{traffic: {pattern: shift, distance: 1, size: 100MB, ranks: 3}}";
  return read(simple("hosts: 6, levels: [{down: 2, up: 1}, {down: 3}]", job + ", " + job),
              {"network={transport: roce, routing: ecmp}", "network.packet.buffer=2MB", "engine=" + engine});
}

// RoCE adds 82 bytes to each 4,096.
constexpr double wire_bytes = 100e6 * (4096 + 82) / 4096;

std::vector<PlacedJob> placed(const Cluster& cluster, const Scenario& scenario) {
  Warnings warnings;
  return place_jobs(cluster, scenario, warnings);
}

TEST_CASE("two threads run different jobs on one cluster at once") {
  const std::string fabric = "hosts: 256, levels: [{down: 32, up: 16}, {down: 8}]";
  const Scenario all_to_all = read(simple(fabric, collective("alltoall", "1GiB")));
  const Scenario all_reduce = read(simple(fabric, collective("allreduce", "1GiB", "algorithm: ring")));
  const Cluster cluster(all_to_all);
  Time other;
  std::thread thread([&] { other = time_jobs(cluster, all_reduce)[0]; });
  const Time own = time_jobs(cluster, all_to_all)[0];
  thread.join();
  // A leaf's 32 hosts each send 224 of 256 parts over its 16 uplinks.
  CHECK_THAT(own.seconds(), near(32 * gibibyte * 224 / 256 / (16 * line_rate)));
  CHECK_THAT(other.seconds(), near(2 * 255.0 / 256 * gibibyte / line_rate));
}

TEST_CASE("a job that ends gives its share of a link to the other job, on both engines") {
  const Scenario scenario = two_jobs_on_one_link(GENERATE("flow", "packet"));
  const Cluster cluster(scenario);
  std::vector<PlacedJob> jobs = placed(cluster, scenario);
  const double alone = wire_bytes / line_rate;
  CHECK_THAT(run_pass(cluster, jobs, scenario.main_engine()).times()[1].seconds(), near(2 * alone, 0.02));

  // A quarter of the bytes go at half rate, and the rest at full rate.
  for (Program& program : jobs[0].workload.programs) program.op(OpId{0}).size = Bytes{25'000'000};
  CHECK_THAT(run_pass(cluster, jobs, scenario.main_engine()).times()[1].seconds(), near(1.25 * alone, 0.02));
}

TEST_CASE("a run's record gives a flow's path, and a link's flows and bytes") {
  const Scenario scenario = two_jobs_on_one_link("flow");
  const Cluster cluster(scenario);
  const std::vector<PlacedJob> jobs = placed(cluster, scenario);
  std::map<GpuId, std::vector<LinkId>> paths;  // by source
  RunOptions options{.link_loads = true};
  options.hooks.on_edge = [&](const EdgeRecord& flow) {
    paths[flow.edge.source].assign(flow.links.begin(), flow.links.end());
  };
  const RunRecord record = run_pass(cluster, jobs, scenario.main_engine(), options);
  REQUIRE(paths.size() == 6);
  const std::vector<LinkId>& path = paths.at(GpuId{1});
  REQUIRE(path.size() == 4);
  const auto flows_on = [&](LinkId link) {
    return std::ranges::count_if(
        paths, [&](const auto& entry) { return std::ranges::count(entry.second, link) > 0; });
  };
  // From host 1 to its leaf, to the spine, and down the link that both jobs use.
  CHECK(flows_on(path[0]) == 1);
  CHECK(flows_on(path[2]) == 2);
  const std::span<const double> bytes = record.loads.value().by_class(path[2]);
  CHECK_THAT(std::accumulate(bytes.begin(), bytes.end(), 0.0), near(2 * wire_bytes, 1e-5));
}

TEST_CASE("a simulator keeps its routes while the jobs change, and its fabric while the faults do") {
  Simulator simulator;
  simulator.run(read("tiny"));
  const Cluster first = simulator.cluster();
  simulator.run(read("tiny", {"jobs.0.start=1ms"}));
  CHECK(simulator.cluster().routes().router == first.routes().router);
  const Settings slowed = {"faults=[{switch: spine0, speed: 50%}]"};
  CHECK(simulator.run(read("tiny", slowed)).jobs[0].time == run("tiny", slowed).jobs[0].time);
  CHECK(&simulator.cluster().fabric() == &first.fabric());
  CHECK(simulator.run(read("tiny")).jobs[0].time == run("tiny").jobs[0].time);
}

}  // namespace
}  // namespace closim::tests
