#include <fmt/core.h>

#include <set>

#include "support/catch.hpp"
#include "support/property.hpp"
#include "support/scenarios.hpp"
#include "topology/plan/cages.hpp"
#include "topology/routing/routing.hpp"

namespace closim::tests {
namespace {

std::vector<std::uint64_t> switches(const std::string& yaml) {
  std::vector<std::uint64_t> counts;
  for (const TierSummary& tier : size(yaml).fabric.tiers) counts.push_back(tier.switches);
  return counts;
}

std::string radix_64(std::uint32_t hosts) {
  return simple(fmt::format("hosts: {}, switch: {{ports: 64, port_speed: 400G}}", hosts));
}

TEST_CASE("one more host than a tier holds adds a tier") {
  CHECK(switches(radix_64(64)) == std::vector<std::uint64_t>{1});
  CHECK(switches(radix_64(2048)) == std::vector<std::uint64_t>{64, 32});
  CHECK(switches(radix_64(65536)) == std::vector<std::uint64_t>{2048, 2048, 1024});
  CHECK(switches(radix_64(65)).size() == 2);
  CHECK(switches(radix_64(2049)).size() == 3);
  CHECK(switches(radix_64(65537)).size() == 4);
  CHECK_THROWS_WITH(size(radix_64(2049), {"fabric.tiers=2"}), has("2,048") && has("tiers"));
}

TEST_CASE("parallel cables are kept") {
  const Result result = size(simple("hosts: 108, levels: [{down: 36, up: 12}, {down: 36}]"));
  CHECK(result.fabric.tiers[0].switches == 3);
  CHECK(result.fabric.tiers[1].switches == 1);
  CHECK(result.fabric.tiers[1].cables == 3 * 12);
}

TEST_CASE("a ratio r leaves floor(k/(r+1)) uplinks, after breakout") {
  const TierSummary leaves =
      size("fabric: {gpus: 4096, switch: sn5600, oversubscription: '3:1'}").fabric.tiers[0];
  CHECK((leaves.down == 96 && leaves.up == 32));
}

TEST_CASE("4,000 hosts on one switch run") {
  const std::string yaml = simple("hosts: 4000, switch: {ports: 4000, port_speed: 400G}",
                                  "{traffic: {pattern: permutation, size: 1GiB}}");
  for (const std::string_view routing : routing_names()) {
    CHECK_THAT(seconds(yaml, {fmt::format("network.routing={}", routing)}), near(gibibyte / line_rate));
  }
}

TEST_CASE("an InfiniBand subnet has 49,151 LIDs") {
  const std::string yaml = "fabric: {gpus: 100000}\nnetwork: {transport: infiniband, routing: ecmp}";
  CHECK_THROWS_WITH(size(yaml, {"fabric.planes=1"}), has("49,151") && has("needs 1") && has("planes"));
  const Result result = size(yaml);
  CHECK(result.fabric.planes == 4);
  CHECK_THAT(result.warnings.at(0).text, has("4 planes"));
}

TEST_CASE("the bisection bounds meet on a full Clos") {
  const auto [ratios, hosts, share] =
      GENERATE(table<std::string, int, double>({{"1", 32, 1}, {"3", 48, 1.0 / 3}, {"[1, 3]", 192, 1.0 / 3}}));
  const Result result = size(simple(
      fmt::format("hosts: {}, oversubscription: {}, switch: {{ports: 8, port_speed: 400G}}", hosts, ratios)));
  CHECK_THAT(result.bisection->upper_gbps, near(hosts / 2.0 * 400 * share));
  CHECK_THAT(result.bisection->lower_gbps, near(result.bisection->upper_gbps));
}

TEST_CASE("effective bisection is the rate that random pairs get") {
  CHECK_THAT(size(radix_64(2048)).bisection->effective_ratio, near(1));
  // Two leaves of n hosts share one uplink each. Of the 2n flows, about n cross and share 2 links.
  CHECK_THAT(size(simple("hosts: 64, levels: [{down: 32, up: 1}, {down: 2}]")).bisection->effective_ratio,
             near((64 * 31.0 / 63 + 2) / 64, 0.02));
}

struct Generated {
  Scenario scenario;
  ClosShape shape;
};

Generated draw_fabric() {
  const std::uint32_t nics = 1U << draw(0, 2);
  const std::string yaml = fmt::format(
      "fabric: {{hosts: {}, host: {{gpus: {}, nics: {}, ports_per_nic: {}, nic_speed: 400G}}, "
      "switch: {{ports: {}, port_speed: {}G, max_links: {}}}, oversubscription: [{}, {}], planes: {}, rails: "
      "{}}}",
      draw(1, 90), 1U << draw(0, 2), nics, draw(1, 2), draw(4, 16), 400 * draw(1, 2), draw(6, 32), draw(1, 3),
      draw(1, 2), draw(1, 2), draw(0, 1) == 0 ? "auto" : std::to_string(draw(1, 2)));
  try {
    Scenario scenario = read(yaml);
    ClosShape shape = shape_clos(scenario.fabric, scenario.warnings);
    return {std::move(scenario), std::move(shape)};
  } catch (const InputError&) {
    discard();
  }
}

TEST_CASE("generated wiring is consistent") {
  check_property(400, [] {
    const Generated made = draw_fabric();
    const FabricSpec& spec = made.scenario.fabric;
    Warnings ignored;
    const Topology topology = build_topology(spec, ignored);
    const Fabric& fabric = topology.fabric;
    EXPECT(fabric.endpoints().size() == spec.hosts * spec.host.ports());
    std::vector<std::uint32_t> counted(fabric.tiers());
    for (const NodeId id : fabric.nodes().ids()) {
      const Node& node = fabric.nodes()[id];
      std::set<std::uint16_t> ports;
      for (const LinkId link : fabric.links_from(id)) EXPECT(ports.insert(fabric.port(link)).second);
      if (node.kind != NodeKind::network_switch) continue;
      ++counted[node.tier];
      EXPECT(!ports.empty() && *ports.begin() >= 1);
      EXPECT(*ports.rbegin() <= spec.hardware.ports * (spec.hardware.port_speed / spec.host.nic_speed) &&
             *ports.rbegin() <= spec.hardware.max_links);
      // Odd links run down.
      EXPECT(std::ranges::any_of(fabric.links_from(id), [](LinkId link) { return link.value % 2 == 1; }));
    }
    for (std::size_t tier = 0; tier < counted.size(); ++tier) {
      EXPECT(counted[tier] == made.shape.tiers[tier].switches() * made.shape.planes);
    }
    const BisectionBounds bounds = bisection_bounds(topology);
    EXPECT(bounds.lower_gbps <= bounds.upper_gbps * (1 + 1e-9) &&
           bounds.upper_gbps <= bounds.non_blocking_gbps);
  });
}

std::string draw_site(const std::string& keys) {
  return fmt::format("{{hosts: {}, oversubscription: {}, {}}}", draw(1, 40), draw(1, 6), keys);
}

TEST_CASE("the wiring of unlike sites is consistent, and joins any two ports of a plane") {
  check_property(150, [] {
    const std::string yaml = fmt::format(
        "fabric: {{host: {{gpus: 2, nics: 2, nic_speed: 200G}}, planes: {}, switch: {{ports: 12, port_speed: "
        "400G, "
        "max_links: {}}}, sites: [{}, {}{}]}}",
        draw(1, 2), draw(12, 24), draw_site("tiers: " + std::to_string(draw(2, 3))),
        draw_site("host: {gpus: 1, nics: 1, ports_per_nic: 2, nic_speed: 400G}, switch: {ports: 16, "
                  "port_speed: 400G}"),
        draw(0, 1) == 0 ? "" : ", " + draw_site("rails: 1"));
    Scenario scenario = read(yaml);
    if (!try_campus(scenario.fabric)) discard();
    const Topology topology = build_topology(scenario.fabric, scenario.warnings);
    const Fabric& fabric = topology.fabric;
    EXPECT(fabric.switch_count() == topology.campus->switches());
    EXPECT(fabric.endpoints().size() + fabric.switch_cables().size() == topology.campus->cables());
    const Cages cages(topology);
    for (const NodeId id : fabric.switches()) {
      const SwitchSpec& box = topology.models.switch_of(fabric.nodes()[id]);
      std::set<std::uint16_t> ports;
      for (const LinkId link : fabric.links_from(id))
        EXPECT(ports.insert(fabric.port(link)).second && cages.all()[cages.of(link)].number <= box.ports);
      EXPECT(!ports.empty() && ports.size() <= box.link_limit());
    }
    const BisectionBounds bounds = bisection_bounds(topology);
    EXPECT(bounds.lower_gbps > 0 && bounds.lower_gbps <= bounds.upper_gbps * (1 + 1e-9));
    const Routes routes = route(topology, {"ecmp"});
    const EndpointId source{draw(0, fabric.endpoints().size() - 1)};
    for (const EndpointId destination : fabric.endpoints()) {
      std::vector<LinkId> path;
      if (fabric.plane_of(source) != fabric.plane_of(destination)) continue;
      EXPECT(routes.router->append_path(source, {destination}, destination.value, path));
      const bool apart =
          fabric.nodes()[fabric.leaf_of(source)].site != fabric.nodes()[fabric.leaf_of(destination)].site;
      EXPECT(std::ranges::count_if(path, [&](LinkId link) { return fabric.leaves_site(link); }) ==
             (apart ? 3 : 0));
    }
  });
}

TEST_CASE("every routing joins any two ports of a plane by a shortest path") {
  check_property(150, [] {
    Generated made = draw_fabric();
    const Topology topology = build_topology(made.scenario.fabric, made.scenario.warnings);
    const Fabric& fabric = topology.fabric;
    std::vector<Routes> all;
    for (const char* routing : {"ecmp", "minhop", "ftree", "updn", "dnup", "sssp", "dfsssp"})
      all.push_back(route(topology, {routing}));
    const auto plane = [&](EndpointId port) { return fabric.nodes()[fabric.leaf_of(port)].plane; };
    const EndpointId source{draw(0, fabric.endpoints().size() - 1)};
    for (const EndpointId destination : fabric.endpoints()) {
      if (plane(source) != plane(destination)) continue;
      std::set<std::size_t> lengths;
      for (const Routes& routes : all) {
        std::vector<LinkId> path;
        EXPECT(routes.router->append_path(source, {destination}, 7, path));
        for (std::size_t hop = 1; hop < path.size(); ++hop)
          EXPECT(fabric.to(path[hop - 1]) == fabric.from(path[hop]));
        lengths.insert(path.size());
      }
      EXPECT(lengths.size() == 1 && *lengths.begin() <= std::size_t{2} * fabric.tiers());
    }
  });
}

}  // namespace
}  // namespace closim::tests
