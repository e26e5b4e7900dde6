// Ultra Ethernet by itself. htsim_test.cpp has it beside the consortium's simulator.
#include "support/catch.hpp"
#include "support/packets.hpp"
#include "support/property.hpp"
#include "support/random_scenarios.hpp"

namespace closim::tests {
namespace {

constexpr double ultra_ethernet_goodput = line_rate * 4096 / 4222;

std::string ultra(const std::string& fabric, const std::string& job, const std::string& packet = "") {
  return packets(fabric, job, "transport: ultra_ethernet, packet: {" + packet + "}");
}

TEST_CASE("Ultra Ethernet sprays, with NSCC and without pauses, even where the routing says ecmp") {
  const Result result =
      run(ultra("hosts: 2, levels: [{down: 1, up: 4}, {down: 2}]", incast("40MB")), {"network.routing=ecmp"});
  CHECK(report(result).congestion_control == "nscc");
  CHECK(report(result).flow_control == "none");
  CHECK(result.congestion->tiers[1].max_utilization < 0.3);
}

TEST_CASE("a trimmed packet is sent again once, and the last link of an incast stays full") {
  const std::string control = GENERATE("nscc", "rccc", "nscc-rccc");
  const Result result =
      run(ultra("hosts: 17, link_latency: 1us", incast("8MB"), "congestion_control: " + control));
  CHECK(report(result).trims > 0);
  CHECK(report(result).drops == 0);
  CHECK(report(result).retransmissions == report(result).trims);
  CHECK_THAT(result.jobs[0].time.seconds(), near(16 * 8e6 / ultra_ethernet_goodput, 0.04));
}

TEST_CASE("without trimming Ultra Ethernet drops, and with PFC it neither trims nor drops") {
  const Result dropping = run(ultra("hosts: 17", incast("2MB"), "trimming: false"));
  CHECK((report(dropping).trims == 0 && report(dropping).drops > 0));
  const Result pausing = run(ultra("hosts: 17", incast("2MB"), "flow_control: pfc, pause_above: 20kB"));
  CHECK((report(pausing).trims == 0 && report(pausing).drops == 0 && report(pausing).pause_frames > 0));
}

TEST_CASE("REPS keeps away from a spine that died before routing knows of it") {
  const std::string yaml = ultra("hosts: 2, levels: [{down: 1, up: 4}, {down: 2}]", incast("200MB")) +
                           "faults: [{switch: spine0, at: 100us}]";
  const Result reps = run(yaml);
  CHECK_THAT(reps.jobs[0].time.seconds(), near(200e6 / ultra_ethernet_goodput, 0.1));
  CHECK(seconds(yaml, {"network.packet.path_choice=oblivious"}) > 2 * reps.jobs[0].time.seconds());
}

TEST_CASE("Ultra Ethernet uses every plane, and what is left of a slow or dead one") {
  const auto [fault, planes_left] = GENERATE(table<std::string, double>(
      {{"", 4}, {"{switch: plane1/spine0, speed: 25%}", 3.25}, {"{switch: plane1/spine0, at: 20us}", 3}}));
  const double got = seconds(
      "engine: packet\nfabric: {hosts: 2, host: {gpus: 1, nics: 1, ports_per_nic: 4, nic_speed: 100G}, "
      "planes: 4, "
      "levels: [{down: 1, up: 1}, {down: 2}]}\nnetwork: {transport: ultra_ethernet}\njobs: [" +
      incast("200MB") + "]\nfaults: [" + fault + "]");
  CHECK_THAT(got, near(200e6 / (ultra_ethernet_goodput * planes_left / 4), 0.05));
}

TEST_CASE("Ultra Ethernet fills a link between sites") {
  CHECK_THAT(seconds(ultra("hosts: 2, sites: {count: 2, distance_km: 20}", incast("500MB"))),
             near(500e6 / ultra_ethernet_goodput, 0.05));
}

TEST_CASE("a setting of one transport is refused on another, with the fix") {
  const auto [network, fix] = GENERATE(table<std::string, std::string>(
      {{"packet: {congestion_control: nscc}", "use transport ultra_ethernet"},
       {"packet: {trimming: true}", "use transport ultra_ethernet"},
       {"transport: tcp, packet: {path_choice: reps}", "use transport ultra_ethernet"},
       {"transport: ultra_ethernet, packet: {congestion_control: dcqcn}", "use transport roce"},
       {"transport: ultra_ethernet, packet: {verb: read}", "use transport roce"},
       {"transport: ultra_ethernet, packet: {recovery: go-back-n}", "write selective"},
       {"transport: ultra_ethernet, packet: {flow_control: pfc, trimming: true}", "remove this"}}));
  CHECK_THROWS_WITH(read(packets("hosts: 2", incast("1MB"), network)), has(":3:") && has(fix));
}

TEST_CASE(
    "Ultra Ethernet delivers everything under any setting and passing faults, on any number of threads") {
  check_property(25, [] {
    const RandomFabric fabric = draw_fabric();
    const std::string yaml = fmt::format(
        "engine: both\ndiagnose: false\n{}network: {{transport: ultra_ethernet, routing: {}, reroute_delay: "
        "30us, packet: {{"
        "congestion_control: {}, trimming: {}, path_choice: {}}}}}\n{}jobs: [{}]",
        fabric.yaml, draw_one({"spray", "adaptive"}), draw_one({"nscc", "rccc", "nscc-rccc"}),
        draw_one({"true", "false"}), draw_one({"reps", "oblivious"}), draw_faults(40),
        collective(draw_one({"allreduce", "alltoall", "gather"}), std::to_string(draw(1, 1'000'000)),
                   fmt::format("ranks: {}", draw(2, std::min(fabric.gpus, 48U)))));
    const Result flow = run(yaml);
    EXPECT(flow.packet->congestion->tiers[0].bytes >= 0.999 * flow.congestion->tiers[0].bytes);
    const std::string packet = "engine: packet" + yaml.substr(yaml.find('\n'));
    EXPECT(result_on(1, packet) == result_on(3, packet));
  });
}

}  // namespace
}  // namespace closim::tests
