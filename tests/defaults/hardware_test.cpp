// Fabrics buy what they need, and parts do only what they can.
#include <fmt/format.h>

#include "base/machine.hpp"
#include "sim/analysis/result.hpp"
#include "support/catch.hpp"
#include "support/cli.hpp"
#include "support/imports.hpp"
#include "support/packets.hpp"
#include "support/property.hpp"
#include "support/random_scenarios.hpp"
#include "support/scenarios.hpp"
#include "topology/builders/clos_shape.hpp"

namespace closim::tests {
namespace {

TEST_CASE("the core has no more switches than an even wiring needs") {
  // 144 spines with 18 uplinks each fill 18 switches of 144 ports.
  CHECK(size(fault_input("core-overbought/a.yaml")).fabric.tiers.at(2).switches == 18);
  const auto cores = [](const std::string& ratios) {
    return size(fault_input("core-overbought/b.yaml"),
                {"fabric.host.nic={base: connectx-8, ethernet_port_speed: 800G}",
                 "fabric.oversubscription=" + ratios})
        .fabric.tiers.at(2);
  };
  const TierSummary thin = cores("[1, 2]");
  CHECK(thin.switches < cores("[1, 1]").switches);
  CHECK(static_cast<double>(thin.switches) <= 1.15 * std::ceil(static_cast<double>(thin.cables) / 64));
}

TEST_CASE("a thinner fabric never has more switches") {
  check_property(300, [] {
    const std::string fabric =
        fmt::format("fabric: {{racks: {}, host: {}, switch: {}, rails: {}}}", draw(2, 600),
                    draw_one({"dgx-h100", "gb200-nvl72", "gb300-nvl72"}),
                    draw_one({"sn5600", "q3400", "{ports: 128, port_speed: 800G}"}), draw_one({"auto", "1"}));
    const auto switches = [&](std::uint32_t leaf, std::uint32_t spine) {
      const std::optional<ClosShape> shape =
          try_clos(read(fabric, {fmt::format("fabric.oversubscription=[{}, {}]", leaf, spine)}).fabric);
      if (!shape) discard();
      return shape.value().switches();
    };
    const std::uint32_t leaf = draw(1, 4);
    const std::uint32_t spine = draw(1, 7);
    const std::uint64_t fatter = switches(leaf, spine);
    EXPECT(switches(leaf + draw(1, 4), spine) <= fatter);
    EXPECT(switches(leaf, spine + draw(1, 8)) <= fatter);
  });
}

TEST_CASE("cores that join several spines of a pod carry what their links allow") {
  // Two pods of 8 spines, with 2 uplinks on each, fill 2 cores.
  const std::string routing = GENERATE("spray", "adaptive");
  const Settings settings = {"network.routing=" + routing};
  const std::string shift =
      simple("hosts: 224, switch: {ports: 16, port_speed: 400G}, oversubscription: [1, 7]",
             "{traffic: {pattern: shift, distance: 112, size: 1GB}}");
  CHECK(size(shift).fabric.tiers.at(2).switches == 2);
  CHECK_THAT(seconds(shift, settings), near(7 * 1e9 / line_rate));
}

TEST_CASE("hardware that cannot exist cannot run") {
  const std::string file = GENERATE("ib-on-eth", "mixed-tiers", "nvls-a100", "pollara-on-ib", "roce-on-ib",
                                    "sharp-on-eth", "ue-on-ib");
  CAPTURE(file);
  const std::string path = fault_input("impossible-hardware/" + file + ".yaml");
  CHECK(!cli_json({"run", path})["cannot_run"].empty());
  CHECK_THAT(cli({"run", path}).out, has("This cannot run as it is."));
}

TEST_CASE("a sweep does not rank SHARP on a switch that lacks it") {
  const ScratchFolder folder;
  const nlohmann::json sweep = cli_json({"sweep", fault_input("impossible-hardware/sharp-on-eth.yaml"),
                                         "--vary", "network.sharp=false,true", "--out", folder.path("out")});
  CHECK(sweep["summary"][0]["on_frontier"] == true);
  CHECK(sweep["summary"][1]["on_frontier"] == false);
  CHECK(sweep["summary"][1].contains("cannot_run"));
}

TEST_CASE("a border switch fills its long links only as far as its buffer allows") {
  const std::string folder = fault_input("shallow-border-recommended/");
  CHECK(cli_json({"compare", folder + "deep.yaml", folder + "shallow.yaml"})["chosen"] == 0);
  const Result shallow = what_if(folder + "shallow.yaml");
  CHECK(std::ranges::count(shallow.what_if.value(), "Use border switches with deep buffers", &Remedy::name) ==
        1);
}

TEST_CASE("InfiniBand routes adaptively under its subnet manager, unless static routes are asked for") {
  const std::string file = fault_input("infiniband-routing/a.yaml");
  const Result usual = run(file);
  CHECK(usual.routing.used == "ar_updn");
  // 1,024 ports, 32 leaves and 16 spines.
  CHECK(usual.routing.lids == 1024 + 32 + 16);
  // nccl-tests measured this ring in 19.36 ms on 1,024 H100s (docs/reference/validation.md).
  CHECK_THAT(usual.jobs[0].time.seconds(), near(19.36e-3, 0.15));
  CHECK(usual.jobs[0].contention() < 1.001);
  CHECK(seconds(file, {"network.routing=ar_ftree"}) == usual.jobs[0].time.seconds());
  CHECK(run(file, {"network.routing=ftree"}).jobs[0].lost.value().collisions > usual.jobs[0].time / 10);
}

TEST_CASE("a ConnectX-8 has two links of 400G on Ethernet, and one of 800G on InfiniBand") {
  const auto host_links = [](const std::string& hardware) {
    return size("fabric: {racks: 2, host: gb300-nvl72, switch: " + hardware + "}").fabric.tiers.at(0);
  };
  CHECK((host_links("sn5610").cables == 288 && host_links("sn5610").speed.gbps() == 400));
  CHECK((host_links("q3400").cables == 144 && host_links("q3400").speed.gbps() == 800));
}

TEST_CASE("a Tomahawk 5 has 320 links") {
  const std::string yaml =
      "fabric: {hosts: 400, host: {gpus: 1, nics: 1, nic_speed: 100G}, switch: tomahawk5}";
  CHECK(size(yaml).fabric.tiers.size() == 2);
  CHECK(size(yaml, {"fabric.hosts=320"}).fabric.tiers.size() == 1);
  CHECK(size(yaml, {"fabric.switch.max_links=512"}).fabric.tiers.size() == 1);
}

TEST_CASE("packets meet the switch's own buffer, and a larger one that is not bought cannot run") {
  // 12.8 MB arrive at once. One queue may take a ninth of the buffer, which is 17 MB.
  const std::string yaml = packets("hosts: 33, switch: tomahawk5", incast("400kB"));
  const Settings lossy = {"network={packet: {flow_control: none, congestion_control: none}}"};
  CHECK(report(run(yaml, lossy)).drops == 0);
  CHECK(report(run(yaml, {lossy[0], "fabric.switch.buffer=8MB"})).drops > 0);
  CHECK(!obstacles_among(run(yaml, {lossy[0], "network.packet.buffer=1GB"}).warnings).empty());
}

TEST_CASE("the memory limit is the least of the control groups above the process, in either version") {
  const auto [listing, top, file] = GENERATE(
      table<std::string, std::string, std::string>({{"0::/slurm/job/step\n", "sys/fs/cgroup/", "memory.max"},
                                                    {"7:cpu,cpuacct:/other\n5:memory:/slurm/job/step\n",
                                                     "sys/fs/cgroup/memory/", "memory.limit_in_bytes"}}));
  const ScratchFolder root;
  std::filesystem::create_directories(root.path("proc/self"));
  std::filesystem::create_directories(root.path(top + "slurm/job/step"));
  root.write("proc/self/cgroup", listing);
  CHECK(!control_group_limit(root.path()));
  root.write(top + "slurm/job/" + file, "4000000\n");
  root.write(top + "slurm/job/step/" + file, "9223372036854771712\n");
  CHECK(control_group_limit(root.path()) == Bytes{4'000'000});
}

}  // namespace
}  // namespace closim::tests
