#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/parallel.hpp"
#include "sim/analysis/result_json.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"
#include "support/reference_solver.hpp"
#include "support/scenarios.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

TEST_CASE("finish times equal a plain solver's on random fabrics and traffic") {
  check_property(120, [] {
    const std::array<const char*, 3> routings = {"ecmp", "minhop", "ftree"};
    const std::array<const char*, 3> patterns = {"permutation", "incast", "poisson, load: 0.9"};
    const std::string fabric =
        fmt::format("hosts: {}, switch: {{ports: {}, port_speed: 400G}}", draw(2, 32), 2 * draw(3, 6));
    const std::string job = fmt::format("{{traffic: {{size: 2MB, spread: {}, pattern: {}}}}}",
                                        draw(0, 1) * 30 + 1, patterns.at(draw(0, 2)));
    const Recording got =
        record(simple(fabric, job),
               {fmt::format("seed={}", draw(0, 1000)), fmt::format("fabric.oversubscription={}", draw(1, 2)),
                fmt::format("network.routing={}", routings.at(draw(0, 2)))});
    std::vector<ReferenceFlow> flows;
    double hop_bytes = 0;
    for (const Recording::Flow& flow : got.flows) {
      flows.push_back({flow.start, static_cast<double>(flow.bytes), {}});
      for (const LinkId link : flow.links) flows.back().path.emplace_back(link.value, 1);
      hop_bytes += flows.back().bytes * size32(flow.links);
    }
    const std::vector<double> finish =
        reference_finish_times(std::vector(got.links.size(), line_rate), flows);
    for (std::size_t i = 0; i < flows.size(); ++i)
      EXPECT(std::abs(got.flows[i].finish / finish[i] - 1) < 1e-6);
    for (const LinkLoad& link : got.links) {
      EXPECT(link.utilization <= 1);
      hop_bytes -= link.bytes;
    }
    EXPECT(hop_bytes == 0);
  });
}

TEST_CASE("an all-to-all feels the uplinks, and a job within one leaf does not") {
  const int uplinks = GENERATE(32, 16, 8);
  const std::string fabric = fmt::format("hosts: 256, levels: [{{down: 32, up: {}}}, {{down: 8}}]", uplinks);
  // A host sends S/256 to each of 255 others, and a leaf's 32 hosts send it to each of 224 through the
  // uplinks.
  const double piece = gibibyte / 256 / line_rate;
  const Result result = run(simple(fabric, collective("alltoall", "1GiB")));
  CHECK_THAT(result.jobs[0].time.seconds(), near(std::max(255.0, 32.0 * 224 / uplinks) * piece));
  CHECK_THAT(result.jobs[0].uncontended_time.seconds(), near(255 * piece));
  CHECK_THAT(seconds(simple(fabric, collective("alltoall", "1GiB", "ranks: 32"))),
             near(31.0 / 32 * gibibyte / line_rate));
}

TEST_CASE("flow results do not depend on the number of threads") {
  // Large enough for several partitions, with collisions between them.
  const std::string yaml = R"(
fabric: {gpus: 12288, oversubscription: 2}
jobs:
  - training: {model: llama3-8b, tp: 8, pp: 2, dp: 512, virtual_stages: 2, global_batch: 1024, overlap: false}
    placement: random
  - {traffic: {pattern: poisson, size: 50MB, spread: 10, flows_per_rank: 1}, placement: random}
)";
  const auto result_on = [&](std::uint32_t threads) {
    Json json;
    with_threads(threads, [&] { json = json_of(run(yaml)); });
    CHECK(json["run"]["threads"] == threads);
    json.erase("run");
    return json.dump();
  };
  const std::string serial = result_on(1);
  for (const std::uint32_t threads : {2U, 3U, 8U}) CHECK(result_on(threads) == serial);
}

TEST_CASE("ECMP's hash collisions make a shift slower than an even split") {
  const std::string yaml = simple("hosts: 2048, switch: {ports: 64, port_speed: 400G}",
                                  "{traffic: {pattern: shift, distance: 32, size: 1GiB}}");
  CHECK_THAT(seconds(yaml), near(gibibyte / line_rate));
  CHECK_THAT(seconds(yaml, {"network.routing=ftree"}), near(gibibyte / line_rate));

  const Recording hashed = record(yaml, {"network.routing=ecmp"});
  const auto used = std::ranges::count_if(hashed.links, [](const LinkLoad& link) {
    return link.from.starts_with("leaf") && link.to.starts_with("spine") && link.bytes > 0;
  });
  // 32 balls in 32 bins fill 1 - (31/32)^32 of them.
  CHECK_THAT(static_cast<double>(used) / 2048, near(1 - std::pow(31.0 / 32, 32), 0.04));
  CHECK(hashed.result.jobs[0].slowdown >= 2);
  CHECK(seconds(yaml, {"network.routing=ecmp", "network.queue_pairs=16"}) <
        hashed.result.jobs[0].time.seconds());
}

TEST_CASE("two jobs take twice as long on a shared link") {
  const ScratchFolder folder;
  const std::string file = folder.write("one.csv", "src,dst,bytes\n0,1,1073741824\n");
  // Each job takes one of the two GPUs on each of two hosts.
  const std::string job = "{traffic: {file: " + file + "}, placement: {gpus_per_host: 1}}";
  const std::string yaml = simple("hosts: 2", job + ", " + job);
  const int nics = GENERATE(1, 2);
  const Result result = run(yaml, {"fabric.host.gpus=2", fmt::format("fabric.host.nics={}", nics)});
  for (const JobResult& each : result.jobs) {
    CHECK_THAT(each.time.seconds(), near(2.0 / nics * gibibyte / line_rate));
    CHECK_THAT(each.uncontended_time.seconds(), near(gibibyte / line_rate));
  }
  CHECK(result.congestion->hottest_links[0].traffic.size() == 3U - static_cast<unsigned>(nics));
}

TEST_CASE("a job's time counts from its start") {
  const Recording got = record(simple("hosts: 2", collective("sendrecv", "50MB")), {"jobs.0.start=2s"});
  CHECK_THAT(got.result.jobs[0].time.seconds(), near(1e-3));
  CHECK_THAT(got.flows.at(0).finish, near(2.001));
}

TEST_CASE("a run that would overflow the clock stops and says so") {
  CHECK_THROWS_WITH(run(simple("hosts: 2", collective("sendrecv", "100TB")),
                        {"fabric.host.nic_speed=1Mbps", "fabric.switch={ports: 2, port_speed: 1Mbps}"}),
                    has("end of simulated time"));
}

}  // namespace
}  // namespace closim::tests
