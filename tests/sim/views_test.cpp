#include <numeric>

#include "sim/analysis/link_meter.hpp"
#include "sim/views/fabric_view.hpp"
#include "sim/views/flow_index.hpp"
#include "sim/views/views.hpp"
#include "support/imports.hpp"
#include "support/scenarios.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

// Opens every part down to its hosts, and counts how often each host is reached.
void open_all(const Fabric& fabric, const Scopes& scopes, const Scope& scope,
              IdVector<HostId, int>& reached) {
  if (scope.is_one_host()) return void(++reached[HostId{scope.first}]);
  const FabricView view = view_scope(fabric, scopes, scope);
  REQUIRE(view.boxes.size() <= 64 * view.rows.size());
  for (const ViewBox& box : view.boxes) {
    if (box.opens) open_all(fabric, scopes, *box.opens, reached);
  }
}

TEST_CASE("a drawing accounts for every host, switch and cable, and clicks lead to each host once") {
  const ScratchFolder folder;
  for (const std::string& yaml :
       {std::string("tiny"), std::string("fabric: {gpus: 8192, switch: qm9700}"),
        std::string("fabric: {gpus: 2048, switch: qm9700, planes: 2}"), std::string("fabric: {gpus: 8}"),
        std::string("fabric: {gpus: 2048, sites: {count: 2, distance_km: 10}}"),
        std::string("fabric: {racks: 5, host: gb200-nvl72}"),
        imported(folder.write("torus", torus_of(5).text()))}) {
    CAPTURE(yaml);
    const Result result = size_fabric(read(yaml), {.views = true});
    const Cluster& cluster = result.views->cluster;
    const Scopes scopes(cluster.topology(), result.bisection.value().order);
    const FabricView whole = view_scope(cluster.fabric(), scopes, {});
    std::uint64_t boxes = 0;
    std::uint64_t cables = 0;
    std::uint64_t racked = 0;
    for (const ViewBox& box : whole.boxes) boxes += box.count;
    for (const ViewBundle& bundle : whole.bundles) cables += bundle.cables.size();
    for (const RackView& rack : view_floor(cluster, CableLoads(*result.views)))
      racked += rack.hosts.size() + rack.switches;
    CHECK(boxes == result.fabric.hosts + result.fabric.switches);
    CHECK(racked == boxes);
    CHECK(cables == result.fabric.cables);
    IdVector<HostId, int> reached(result.fabric.hosts);
    open_all(cluster.fabric(), scopes, {}, reached);
    CHECK(std::ranges::count(reached, 1) == result.fabric.hosts);
  }
}

const std::string viewed_training =
    "fabric: {gpus: 256, switch: {ports: 8, port_speed: 400G}, tiers: 4, rails: 2}\n"
    "jobs: [{training: {model: llama3-8b, tp: 2, pp: 2}, placement: random, start: 5ms}]";

TEST_CASE("each link's bytes over the intervals add up to its bytes in the run") {
  const std::string routing = GENERATE("ecmp", "spray", "adaptive");
  const std::string faults =
      GENERATE("[]", "[{random_links: 0.02}]", "[{random_links: 0.1, speed: 0.2, at: 100ms}]");
  const std::string shape =
      GENERATE("fabric.tiers=4", "fabric={gpus: 256, switch: {ports: 16, port_speed: 400G}}");
  CAPTURE(routing, faults, shape);
  const Scenario scenario =
      read(viewed_training, {shape, "network.routing=" + routing, "faults=" + faults, "diagnose=false"});
  const Result result = simulate(scenario, {.views = true});
  const LinkLoads by_interval = count_by_interval(*result.views, scenario, {}, {});
  double worst = 0;
  for (const LinkId link : result.views->cluster.fabric().links()) {
    const double bytes = bytes_on(link, result.views->loads.value());
    worst = std::max(worst, std::abs(bytes_on(link, by_interval) - bytes) / (bytes + 1e6));
  }
  CHECK(worst < 1e-4);
}

// tiny's NICs carry 7 local flows at (50 - 12.5) / 7 GB/s each, which end at 18.7 ms. Only the 12.5 GB/s to
// the other leaf remain.
TEST_CASE("a NIC is full while its local flows last, and a quarter full afterward") {
  const Scenario scenario = read("tiny");
  const Result result = simulate(scenario, {.views = true});
  const LinkLoads by_interval = count_by_interval(*result.views, scenario, {}, {});
  const auto load_in = [&](std::uint32_t interval) {
    return CableLoads(*result.views, by_interval, interval).utilization(LinkId{0});
  };
  CHECK_THAT(load_in(8), near(1, 1e-6));
  CHECK_THAT(load_in(9), near(1.0 / 3 + 0.25 * 2 / 3, 1e-6));
  CHECK_THAT(load_in(10), near(0.25, 1e-6));
}

TEST_CASE(
    "the map marks each fault that strikes during the run, and a slowed link counts against what it has "
    "left") {
  const Result result = simulate(read("tiny", {"faults=[{link: 32, speed: 25%}, {link: 0, speed: 50%, at: "
                                               "1ms, until: 2ms}, {link: 2, at: 10s}]"}),
                                 {.views = true});
  const CableLoads loads(*result.views);
  CHECK(loads.of(CableId{16}).slowed == 1);
  CHECK_THAT(loads.of(CableId{16}).highest, near(1, 1e-6));
  CHECK(loads.of(CableId{0}).slowed == 1);
  CHECK(loads.of(CableId{1}).down == 0);
}

TEST_CASE("a link lists flows exactly if it carried bytes") {
  const std::string routing = GENERATE("ecmp", "spray");
  const std::string change = GENERATE("seed=1", "faults=[{random_links: 0.02}]",
                                      "fabric={gpus: 64, switch: {ports: 8, port_speed: 400G}, planes: 2}");
  CAPTURE(routing, change);
  const Scenario scenario = read(
      viewed_training, {"network.routing=" + routing, change, "diagnose=false",
                        "jobs=[{traffic: {pattern: permutation, size: 1MB, ranks: 24}, placement: random}]"});
  const Result result = simulate(scenario, {.views = true});
  const Fabric& fabric = result.views->cluster.fabric();
  const FlowIndex index(result.views->cluster, scenario, {});
  std::vector<std::uint32_t> wrong;
  for (const LinkId link : fabric.links()) {
    if (!fabric.is_nvlink(link) &&
        index.on(link, {}).empty() != (bytes_on(link, result.views->loads.value()) == 0))
      wrong.push_back(link.value);
  }
  CHECK(!index.flows().empty());
  CAPTURE(wrong);
  CHECK(wrong.empty());
}

}  // namespace
}  // namespace closim::tests
