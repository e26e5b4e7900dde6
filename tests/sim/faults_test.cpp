#include <fmt/core.h>

#include <cmath>

#include "support/cli.hpp"
#include "support/imports.hpp"
#include "support/property.hpp"

namespace closim::tests {
namespace {

// Two leaves of four hosts and four spines. Each host sends 5 GB to the other leaf, which takes 100 ms.
std::string exchange(const std::string& faults) {
  return simple("hosts: 8, levels: [{down: 4, up: 4}, {down: 2}]",
                "{traffic: {pattern: shift, distance: 4, size: 5GB}}") +
         "faults: [" + faults + "]\n";
}
constexpr const char* uplink = "link: {from: leaf0, to: spine1}";

TEST_CASE("a link that is down from the start costs its share of time and bisection") {
  const Result result = run(exchange(fmt::format("{{{}}}", uplink)));
  CHECK_THAT(result.jobs[0].time.seconds(), near(0.1 * 4 / 3));
  CHECK_THAT(result.jobs[0].healthy_time->seconds(), near(0.1));
  CHECK((result.bisection->upper_gbps == 1200 && result.bisection->lower_gbps == 1200 &&
         result.faults->healthy_bisection.upper_gbps == 1600));
  CHECK_THAT(
      cli({"run", "-"}, exchange("{switch: spine1}")).out,
      has("+33.33%") && has("2 cables down, 0 slowed, 1 switch down") && has("Without the faults: 1.6 Tb/s"));
}

TEST_CASE("a slow link holds back even spraying, and adaptive routing goes around it") {
  const std::string yaml = exchange(fmt::format("{{{}, speed: 25%}}", uplink));
  CHECK_THAT(seconds(yaml), near(0.1 / 0.25));
  CHECK_THAT(seconds(yaml, {"network.routing=adaptive"}), near(0.1 * 4 / 3.25));
}

TEST_CASE("traffic stalls until routes converge, then moves, and returns after a repair") {
  const Settings delay = {"network.reroute_delay=30ms"};
  // 40 ms of work, a stall of 30 ms, and the other 60 ms of work on three of four links.
  const Recording got = record(exchange(fmt::format("{{{}, at: 40ms}}", uplink)), delay);
  CHECK_THAT(got.result.jobs[0].time.seconds(), near(0.040 + 0.030 + 0.060 * 4 / 3));
  for (const LinkLoad& link : got.links) {
    if (link.from == "leaf0" && link.to.starts_with("spine"))
      CHECK_THAT(link.bytes, near(link.to == "spine1" ? 2e9 : 6e9));
  }
  // Three links serve from 70 ms to 110 ms, when the routes learn of the repair.
  CHECK_THAT(seconds(exchange(fmt::format("{{{}, at: 40ms, until: 80ms}}", uplink)), delay),
             near(0.110 + 0.030));
  CHECK_THAT(seconds(exchange(fmt::format("{{{}, at: 1s}}", uplink)), delay), near(0.1));
}

TEST_CASE("under ECMP only the flows on a failed link move") {
  const Recording healthy = record(exchange(""), {"network.routing=ecmp"});
  const LinkId cut = healthy.flows[0].links[1];
  for (const Recording::Flow& flow :
       record(exchange(fmt::format("{{link: {}}}", cut.value)), {"network.routing=ecmp"}).flows) {
    const auto& before = std::ranges::find(healthy.flows, flow.source, &Recording::Flow::source)->links;
    const bool crossed =
        std::ranges::any_of(before, [&](LinkId link) { return cable_of(link) == cable_of(cut); });
    CHECK((flow.links != before) == crossed);
  }
}

TEST_CASE("BGP takes no valley path, where minhop does") {
  // Leaves 0 and 1 share no spine, but leaf 2 has both.
  const std::string yaml = simple("hosts: 3, levels: [{down: 1, up: 2}, {down: 3}]",
                                  "{traffic: {pattern: incast, ranks: 2, size: 1MB}}") +
                           "faults: [{link: {from: leaf0, to: spine0}}, {link: {from: leaf1, to: spine1}}]";
  CHECK(record(yaml, {"network.routing=minhop"}).flows[0].links.size() == 6);
  CHECK(grade(yaml, {"network.routing=ecmp"}).routes->grade.unrouted_pairs == 2);
  const ProgramRun outcome = cli({"run", "-", "--set", "network.routing=ecmp"}, yaml);
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err,
             has("cut in two, so rank 0 waits for rank 1") && has("host1/nic0 cannot reach host0/nic0"));
}

TEST_CASE("a job that is cut in two waits for a repair if one is coming") {
  CHECK_THROWS_AS(run(exchange("{switch: leaf1, at: 50ms}")), StuckError);
  CHECK_THAT(seconds(exchange("{switch: leaf1, at: 50ms, until: 2s}"), {"network.reroute_delay=1s"}),
             near(3.05));
}

TEST_CASE("a dual-port NIC survives the loss of one port") {
  const std::string yaml = simple("hosts: 2, planes: 2", "{traffic: {pattern: incast, size: 5GB}}") +
                           "faults: [{switch: plane1/leaf0}]";
  const Result result = run(yaml, {"fabric.host.ports_per_nic=2"});
  CHECK_THAT(result.jobs[0].healthy_time->seconds(), near(0.05));
  CHECK_THAT(result.jobs[0].time.seconds(), near(0.1));
}

TEST_CASE("after a failure the subnet manager keeps the entries that are still valid") {
  // OpenSM 3.3.23 changed 24 entries here: 7 on the leaf, 8 on the spine, one on each other leaf, and the two
  // switches' entries for each other.
  const std::string yaml = imported(TEST_DATA "/opensm/two-tier-1to1/ibnetdiscover.txt");
  const std::string before = tables_of(yaml);
  const std::size_t changed =
      differing_entries(tables_of(yaml, {"faults=[{link: {from: leaf03, to: spine03}, at: 1s}]"}), before);
  CHECK(changed == 24);
  CHECK(differing_entries(tables_of(yaml, {"faults=[{link: {from: leaf03, to: spine03}}]"}), before) >
        changed);
}

TEST_CASE("a fault that names nothing is an error with the nearest name") {
  CHECK_THROWS_WITH(run(exchange("{switch: spin1}")), has("test.yaml:4:") && has("'spine1'"));
  CHECK_THROWS_WITH(run(exchange("{link: {from: leaf0, to: leaf1}}")), has("0 cables"));
  CHECK_THROWS_WITH(run(exchange("{random_links: 5}")), has("5%"));
  CHECK_THROWS_WITH(run(exchange("{switch: spine1, at: 2s, until: 1s}")), has("later than"));
}

TEST_CASE("under random faults, any routing conserves bytes and leaves dead links idle") {
  check_property(120, [] {
    const std::array<const char*, 8> routings = {"ecmp", "spray", "adaptive", "minhop",
                                                 "updn", "dnup",  "ftree",    "sssp"};
    const std::string yaml = simple("hosts: 128, switch: {ports: 8, port_speed: 400G}",
                                    "{traffic: {pattern: permutation, size: 5MB, spread: 4}}") +
                             fmt::format(
                                 "faults: [{{random_links: 4%}}, {{random_links: 5%, speed: 0.5}}, "
                                 "{{random_switches: 3%, at: {}us, until: 300us}}]",
                                 draw(1, 200));
    Recording got;
    try {
      got = record(
          yaml, {fmt::format("seed={}", draw(0, 999)),
                 fmt::format("network.routing={}", routings.at(draw(0, 7))), "network.reroute_delay=40us"});
    } catch (const StuckError&) {
      discard();
    }
    std::map<std::string, double> surplus;
    std::size_t idle = 0;
    for (const LinkLoad& link : got.links) {
      surplus[link.to] += link.bytes;
      surplus[link.from] -= link.bytes;
      idle += link.bytes < 1e-3 ? 1 : 0;
      EXPECT(link.utilization <= 1);
    }
    for (const Recording::Flow& flow : got.flows) {
      surplus[fmt::format("host{}/nic0", flow.source)] += static_cast<double>(flow.bytes);
      surplus[fmt::format("host{}/nic0", flow.destination)] -= static_cast<double>(flow.bytes);
    }
    // Adaptive routing's pools balance each block, and not each switch of it.
    const bool pooled = got.result.routing.used == "adaptive";
    for (const auto& [node, bytes] : surplus)
      EXPECT(std::abs(bytes) < 1 || (pooled && !node.starts_with("host") && !node.starts_with("leaf")));
    EXPECT(idle >= 2 * 10);
    EXPECT(got.result.bisection->lower_gbps <= got.result.bisection->upper_gbps);
  });
}

}  // namespace
}  // namespace closim::tests
