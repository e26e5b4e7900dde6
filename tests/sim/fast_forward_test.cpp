// The packet engine with a tolerance.
#include "support/catch.hpp"
#include "support/packets.hpp"
#include "support/property.hpp"
#include "support/random_scenarios.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

constexpr double roce_goodput = line_rate * 4096 / 4178;

std::string skipping(const std::string& yaml) { return "tolerance: 3%\ndiagnose: false\n" + yaml; }

TEST_CASE("steady flows are skipped, end when their link has sent them, and still load it") {
  const auto [transport, goodput] =
      GENERATE(table<std::string, double>({{"roce", roce_goodput},
                                           {"infiniband", line_rate * 4096 / 4122},
                                           {"ultra_ethernet", line_rate * 4096 / 4222}}));
  const Result result = run(skipping(packets("hosts: 5", incast("10GB"), "transport: " + transport)));
  CHECK_THAT(result.jobs[0].time.seconds(), near(4 * 10e9 / goodput, 0.03));
  CHECK(report(result).skipped_share() > 0.99);
  CHECK_THAT(result.congestion->tiers[0].max_utilization, near(1, 0.03));
  CHECK(json_of(result)["run"]["skipped"] == report(result).skipped_share());
  CHECK(result.warnings.has("tolerance"));
}

TEST_CASE("with no tolerance nothing is skipped") {
  CHECK(json_of(run(packets("hosts: 3", incast("50MB"))))["run"]["skipped"] == 0);
}

TEST_CASE("a skip stops for a flow that starts, and gives its share back when it ends") {
  const ScratchFolder folder;
  const std::string file =
      folder.write("f.csv", "src,dst,bytes,start_s\n1,0,10GB,0\n2,0,1GB,0.05\n3,4,10GB,0\n");
  const Recording got = record(skipping(packets("hosts: 5", "{traffic: {file: " + file + "}}")));
  const auto finish = [&](std::uint32_t source) {
    return std::ranges::find(got.flows, source, &Recording::Flow::source)->finish;
  };
  CHECK_THAT(finish(2) - 0.05, near(2e9 / roce_goodput, 0.03));
  CHECK_THAT(finish(1), near(11e9 / roce_goodput, 0.01));
  CHECK_THAT(finish(3), near(10e9 / roce_goodput, 0.01));
}

TEST_CASE("short flows beside a long one are not held by its skips") {
  const ScratchFolder folder;
  std::string csv = "src,dst,bytes,start_s\n1,0,2GB,0\n";
  for (int flow = 1; flow <= 300; ++flow) csv += fmt::format("2,0,{},{}\n", 5000 * flow, 97e-6 * flow);
  const Recording got = record(skipping(packets(
      "hosts: 3", "{traffic: {file: " + folder.write("f.csv", csv) + "}}", "transport: ultra_ethernet")));
  // The largest takes 62 us at half of the link, and a skip lasts for milliseconds.
  for (const Recording::Flow& flow : got.flows)
    CHECK((flow.source == 1 || flow.finish - flow.start < 300e-6));
}

TEST_CASE("a skip stops for a fault, and nothing crosses a dead link") {
  const std::string yaml = skipping(
      packets("hosts: 2", incast("10GB"), "window: 1MB, reroute_delay: 0, packet: {timeout: 100us}"));
  const double healthy = 10e9 / roce_goodput;
  CHECK_THAT(seconds(yaml + "faults: [{link: 0, speed: 50%, at: 100ms}]"), near(2 * healthy - 0.1, 0.01));
  CHECK_THAT(seconds(yaml + "faults: [{link: 0, at: 100ms, until: 150ms}]"), near(healthy + 0.05, 0.02));
  CHECK_THROWS_WITH(run(yaml + "faults: [{link: 0, at: 100ms}]"), has("cut in two"));
}

TEST_CASE("skipping keeps what pauses do to a victim") {
  const ScratchFolder folder;
  const std::string yaml = victim_case(folder, "");
  const Recording skipped = record(skipping(yaml));
  CHECK(report(skipped.result).skipped_share() > 0.7);
  CHECK_THAT(victim_finish(skipped), near(victim_finish(record(yaml)), 0.03));
}

TEST_CASE("a ring of gigabytes goes at the pace of its shared link, with few of its packets") {
  const std::string yaml = skipping(packets(
      "hosts: 8, levels: [{down: 4, up: 1}, {down: 2}]",
      "{collective: {op: allreduce, size: 8GB, algorithm: ring, protocol: none}, placement: random}"));
  const Result flow = run(yaml, {"engine=both"});
  CHECK(flow.jobs[0].slowdown > 1.5);
  CHECK_THAT(flow.packet->jobs[0].time.seconds(), near(flow.jobs[0].time.seconds(), 0.03));
  CHECK(report(*flow.packet).skipped_share() > 0.97);
}

TEST_CASE("with a tolerance random jobs end near the same time, carry the same bytes, and ignore threads") {
  check_property(12, [] {
    const std::string yaml =
        packets(fmt::format("hosts: {}, levels: [{{down: 4, up: {}}}, {{down: 3}}], link_latency: 300ns",
                            draw(9, 12), draw(1, 4)),
                draw_one({"{traffic: {pattern: permutation, size: 100MB}}",
                          "{collective: {op: " + draw_one({"allreduce", "alltoall", "broadcast"}) +
                              ", size: 100MB}, placement: random}",
                          "{training: {model: {layers: 4, hidden: 1024, heads: 8, vocab: 1000}, pp: 2, dp: "
                          "4, sequence: 4096, global_batch: 32}, placement: random}"}),
                draw_one({"transport: roce", "transport: roce, routing: spray",
                          "transport: infiniband, routing: minhop", "transport: ultra_ethernet",
                          "transport: roce, window: 64KB"})) +
        fmt::format("seed: {}\n", draw(1, 1000));
    const Result exact = run(yaml);
    const Result skipped = run(skipping(yaml));
    EXPECT(std::abs(skipped.jobs[0].time / exact.jobs[0].time - 1) <= 0.06);
    EXPECT(std::abs(skipped.congestion->tiers[0].bytes / exact.congestion->tiers[0].bytes - 1) <= 0.03);
    EXPECT(result_on(1, skipping(yaml)) == result_on(3, skipping(yaml)));
  });
}

}  // namespace
}  // namespace closim::tests
