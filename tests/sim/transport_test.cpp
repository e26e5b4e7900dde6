#include <fmt/core.h>

#include <map>

#include "support/catch.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

std::string message(const std::string& size) {
  return "{traffic: {pattern: incast, ranks: 2, size: " + size + "}}";
}

TEST_CASE("headers take their share of the wire") {
  // Goodput at 400 Gb/s is 400 x payload / (payload + overhead).
  const auto [transport, mtu, goodput] =
      GENERATE(table<std::string, int, double>({{"infiniband", 4096, 397.5},
                                                {"infiniband", 2048, 395.0},
                                                {"roce", 9000, 392.1},
                                                {"roce", 4200, 392.1},
                                                {"roce", 1500, 370.3}}));
  const double time = seconds(simple("hosts: 2", message("100GB")),
                              {"network.transport=" + transport, fmt::format("network.mtu={}", mtu)});
  CHECK_THAT(800 / time, near(goodput, 2e-4));
}

TEST_CASE("small messages take the time that DeepSeek measured") {
  // "Insights into DeepSeek-V3", table 5: 64 bytes, within a leaf and across leaves.
  const auto [transport, same_leaf, across] = GENERATE(
      table<std::string, double, double>({{"infiniband", 2.8e-6, 3.7e-6}, {"roce", 3.6e-6, 5.6e-6}}));
  // The paper does not give its cables' lengths. These are 25 m.
  const Settings settings = {"network.transport=" + transport, "fabric.link_latency=125ns"};
  CHECK_THAT(seconds(simple("hosts: 2", message("64")), settings), near(same_leaf, 0.01));
  CHECK_THAT(seconds(simple("hosts: 2, levels: [{down: 1, up: 1}, {down: 2}]", message("64")), settings),
             near(across, 0.01));
}

TEST_CASE("each cable and switch on the path adds its delay") {
  const std::string yaml = simple("hosts: 2, levels: [{down: 1, up: 1}, {down: 2}]", message("1MB"));
  const double base = seconds(yaml, {"network.transport=roce", "fabric.link_latency=0",
                                     "fabric.switch.latency=0", "fabric.switch.base=sn5600"});
  const double slow = seconds(yaml, {"network.transport=roce", "fabric.link_latency=1us",
                                     "fabric.switch.latency=10us", "fabric.switch.base=sn5600"});
  CHECK_THAT(slow - base, near(4 * 1e-6 + 3 * 10e-6));
}

TEST_CASE("NCCL's traffic between rails hops over NVLink unless PXN is off") {
  // Each rank sends 1 MB to each of 7 ranks in its host, and to 31 x 7 on other hosts and other rails.
  const std::string yaml = "fabric: {gpus: 256, switch: qm9700}\njobs: [" +
                           collective("alltoall", "256MB", "protocol: simple") + "]";
  CHECK(run(yaml).congestion->tiers[1].bytes == 0);
  CHECK(run(yaml).congestion->nvlink.bytes == 256 * (7 + 31 * 7) * 2e6);
  CHECK(run(yaml, {"network.pxn=false"}).congestion->tiers[1].bytes > 256 * 31 * 7 * 2e6);
  CHECK_THAT(run(yaml, {"network.pxn=false"}).congestion->nvlink.bytes, near(256 * 7 * 2e6));
}

TEST_CASE("every plane and rail carries an all-to-all") {
  const Recording got = record(R"(
fabric:
  hosts: 4
  host: {base: dgx-h100, gpus: 2, nics: 2, ports_per_nic: 2}
  planes: 2
  rails: 2
  levels: [{down: 2, up: 2}, {down: 4}]
network: {transport: ideal}
jobs: [{collective: {op: alltoall, size: 8MB}}]
)");
  CHECK(got.result.fabric.gpus == 8);
  CHECK(got.result.fabric.tiers[0].switches == 8);
  std::map<std::string, double> leaf_bytes;
  for (const LinkLoad& link : got.links) {
    if (link.from.find("/nic") != std::string::npos) leaf_bytes[link.to] += link.bytes;
  }
  CHECK(leaf_bytes.size() == 8);
  // 8 ranks send 1 MB to each of 6 remote peers, evenly over the 8 leaves.
  for (const auto& [leaf, bytes] : leaf_bytes) CHECK(bytes == 6e6);
}

TEST_CASE("headers that outgrow 64 bits do not make a message short") {
  CHECK_THROWS_WITH(run(simple("hosts: 2", "{traffic: {pattern: shift, size: 4PB}}"),
                        {"network={transport: roce, packet_payload: 1, packet_header: 4096}"}),
                    has("end of simulated time"));
}

}  // namespace
}  // namespace closim::tests
