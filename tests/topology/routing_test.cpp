#include <fmt/core.h>

#include <set>

#include "support/cli.hpp"
#include "support/imports.hpp"
#include "topology/routing/routing.hpp"

namespace closim::tests {
namespace {

std::string fat_tree(std::uint32_t hosts, std::uint32_t ports) {
  return simple(fmt::format("hosts: {}, switch: {{ports: {}, port_speed: 400G}}", hosts, ports));
}

TEST_CASE("ftree reaches each host through one root, over the uplink that its position gives") {
  const std::string yaml =
      GENERATE(fat_tree(128, 8), imported(TEST_DATA "/opensm/fat-tree-k8/ibnetdiscover.txt"),
               imported(TEST_DATA "/opensm/two-tier-2to1-parallel/ibnetdiscover.txt"));
  Scenario scenario = read(yaml, {"network.routing=ftree"});
  const Topology topology = build_topology(scenario.fabric, scenario.warnings);
  const Fabric& fabric = topology.fabric;
  const Routes routes = route(topology, scenario.network.routing);
  const std::uint32_t uplinks = fabric.tiers() == 3 ? 4 : 6;
  std::map<std::pair<NodeId, std::uint32_t>, std::set<LinkId>> uplinks_taken;
  for (const EndpointId destination : fabric.endpoints()) {
    std::set<NodeId> roots;
    for (const EndpointId source : fabric.endpoints()) {
      std::vector<LinkId> path;
      routes.router->append_path(source, {destination}, 0, path);
      if (path.size() == std::size_t{2} * fabric.tiers()) roots.insert(fabric.to(path[fabric.tiers() - 1]));
      if (path.size() > 2)
        uplinks_taken[{fabric.leaf_of(source), destination.value % uplinks}].insert(path[1]);
    }
    REQUIRE(roots.size() == 1);
  }
  for (const auto& [position, links] : uplinks_taken) REQUIRE(links.size() == 1);
}

TEST_CASE("under ftree and spray, the worst shift load is the oversubscription") {
  const auto [hosts, ports, ratio] = GENERATE(table<std::uint32_t, std::uint32_t, std::uint32_t>(
      {{32, 8, 1}, {128, 8, 1}, {192, 8, 3}, {96, 12, 2}, {162, 6, 1}}));
  const std::string routing = GENERATE("ftree", "spray");
  CHECK(grade(fat_tree(hosts, ports),
              {"network.routing=" + routing, fmt::format("fabric.oversubscription={}", ratio)})
            .routes->grade.worst_shift_load == ratio);
}

TEST_CASE("ECMP's expected edge-forwarding index is a leaf's pairs over its uplinks") {
  const RouteGrade got = grade(fat_tree(128, 8), {"network.routing=ecmp"}).routes->grade;
  CHECK(got.edge_forwarding_index == 4.0 * 124 / 4);
  CHECK((got.max_hops == 6 && got.unrouted_pairs == 0));
}

TEST_CASE("routes prints a ring's credit loop, and updn with one root has none") {
  const ScratchFolder folder;
  const FabricText ring = ring_of(5, 1);
  const std::string yaml = imported(folder.write("ring.txt", ring.text()));
  CHECK(grade(yaml).routes->credit_loop.size() == 5);
  const std::string report = cli({"routes", "-"}, yaml).out;
  for (int i = 0; i < 5; ++i)
    CHECK_THAT(report.substr(report.find("Credit loop")), has(fmt::format("switch{} port", i)));
  CHECK(cli_json({"routes", "-"}, yaml)["routing"]["deadlock_free"] == false);

  const Result updn =
      grade(yaml, {"network.routing=updn",
                   "network.subnet_manager.roots=" + folder.write("roots", "# top\n0x" + ring.guid(0))});
  CHECK((updn.routing.used == "updn" && updn.routes->credit_loop.empty() &&
         updn.routes->grade.unrouted_pairs == 0));
  const Result dfsssp = grade(yaml, {"network.routing=dfsssp"});
  CHECK((dfsssp.routes->deadlock_free && dfsssp.routing.lanes == 2));
  CHECK_THAT(
      grade(yaml, {"network.routing=dfsssp", "network.subnet_manager.virtual_lanes=1"}).warnings.at(0).text,
      has("falls back to minhop"));
}

TEST_CASE("loaded tables may loop, have holes or name a missing port") {
  const ScratchFolder folder;
  const FabricText ring = ring_of(3, 1);
  const std::string yaml = imported(folder.write("ring.txt", ring.text()), "file");
  const auto tables = [&](const std::string& text) {
    return Settings{"network.subnet_manager.tables=" + folder.write("tables", text)};
  };
  // Port 2 of the first two switches joins them. LID 6 is the third switch's host.
  const Settings looping =
      tables(fmt::format("Unicast lids guid 0x{}\n0x0006 2\nUnicast lids guid 0x{}\n0x0006 002 : (x)\n",
                         ring.guid(0), ring.guid(1)));
  const Result result = grade(yaml, looping);
  CHECK((result.routes->forwarding_loop.size() == 2 && result.routes->grade.unrouted_pairs == 6 &&
         !result.routes->deadlock_free));
  CHECK_THAT(result.warnings.at(0).text, has("no table for 1 of 3 switches"));
  CHECK_THROWS_WITH(
      run(yaml + "jobs: [{traffic: {file: " + folder.write("f.csv", "src,dst,bytes\n0,2,1\n") + "}}]",
          looping),
      has("forwarding loop"));
  CHECK_THAT(grade(yaml, tables("Unicast lids guid 0x" + ring.guid(0) + "\n0x0006 9\n")).warnings.at(0).text,
             has("tables:2 names port 9"));
  CHECK_THROWS_WITH(grade(yaml, tables("Unicast lids guid 0x1\n0x0006\n")), has("tables:2:"));
  CHECK_THROWS_WITH(grade(yaml, tables("Unicast lids guid 0x1\n1 lids dumped\nUnic?st\n0x0006 1\n")),
                    has("tables:4:"));
  CHECK(grade(yaml).routing.used == "minhop");
}

TEST_CASE("a port's LIDs take different uplinks, and count against the limit") {
  const std::string yaml = simple("hosts: 8, levels: [{down: 4, up: 4}, {down: 2}]",
                                  "{traffic: {pattern: shift, distance: 4, size: 1MB}}");
  const Recording got =
      record(yaml, {"network.routing=minhop", "network.subnet_manager.lmc=2", "network.queue_pairs=4"});
  // Two host links, and four ways up and down.
  for (const Recording::Flow& flow : got.flows) CHECK(flow.links.size() == 2 + 2 * 4);
  CHECK_THAT(grade(yaml, {"network.routing=ftree", "network.subnet_manager.lmc=1"}).warnings.at(0).text,
             has("lmc of 0"));
  CHECK_THROWS_WITH(size("fabric: {gpus: 384, switch: qm9700, planes: 1}", {"network.subnet_manager.lmc=7"}),
                    has("49,151"));
}

TEST_CASE("with no subnet manager, ports never become active") {
  const ProgramRun outcome =
      cli({"run", "tiny", "--set", "network={transport: infiniband, subnet_manager: {enabled: false}}"});
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, has("never becomes active"));
}

TEST_CASE("switches that hash alike leave most core links idle") {
  const auto used_links = [](const std::string& polarized) {
    const Recording got =
        record(fat_tree(128, 8), {"network.routing=ecmp", "network.hash_polarization=" + polarized,
                                  "jobs=[" + collective("alltoall", "1MB") + "]"});
    return std::ranges::count_if(
        got.links, [](const LinkLoad& link) { return link.to.starts_with("core") && link.bytes > 0; });
  };
  CHECK(used_links("false") == 128);
  // A spine sees only the flows that picked its number at the leaf, and they all pick that number again.
  CHECK(used_links("true") == 128 / 4);
}

}  // namespace
}  // namespace closim::tests
