#include <fmt/format.h>

#include "sim/analysis/result_json.hpp"
#include "support/cli.hpp"
#include "support/imports.hpp"
#include "support/property.hpp"
#include "support/random_scenarios.hpp"
#include "tools/report/result_report.hpp"

namespace closim::tests {
namespace {

std::string draw_collective() {
  return collective(draw_one({"allreduce", "allreduce", "allgather", "alltoall", "broadcast"}),
                    draw_one({"10kB", "1MB", "60MB", "600MB"}));
}

TEST_CASE("multicast over separate planes has a tree in each, and runs at line rate") {
  const std::string yaml = fault_input("multicast-planes/multicast-planes.yaml");
  // Each GPU gets two blocks. Three of the four blocks cross to the other host, so two NICs carry 3 MB each
  // way.
  const double time = seconds(yaml, {"network.transport=ideal"});
  CHECK((time >= 1e6 / line_rate && time <= 2e6 / line_rate * 1.001));
  // GPU 1 has its NIC in plane 1, and GPU 2 in plane 0.
  const Recording lone =
      record(yaml, {"network.transport=ideal",
                    "jobs=[{collective: {op: broadcast, size: 50MB, ranks: 1}}, {collective: "
                    "{op: broadcast, size: 50MB, ranks: 3, algorithm: multicast}}]"});
  CHECK_THAT(lone.result.jobs[1].time.seconds(), near(50e6 / line_rate, 1e-6));
}

TEST_CASE("whatever check accepts runs") {
  check_property(120, [] {
    const RandomFabric fabric = draw_fabric();
    const std::string work = draw_one({"one_sided: {size: 1MB, neighbors: 2, method: multicast, ranks: 5}",
                                       "collective: {op: allreduce, size: 1MB, algorithm: sharp, ranks: 7}",
                                       "collective: {op: alltoall, size: 1MB, ranks: 6}"});
    const bool sliced = draw(0, 2) == 0;
    const std::string yaml = fmt::format(
        "{}{}{}{}jobs: [{}, {{{}, placement: {{strategy: random{}}}}}]", fabric.yaml,
        draw_network({"ecmp", "spray", "minhop", "ftree", "updn"}),
        draw(0, 1) == 0 ? "" : "faults: [{random_links: 40%, at: " + draw_one({"0", "1us"}) + "}]\n",
        sliced ? "mig: [{gpus: 0, hosts: 0-3, slices: {3g.40gb: 2}}]\n" : "",
        collective("broadcast", "1MB", "ranks: 3"), work, sliced ? ", slice: 3g.40gb" : "");
    const Settings settings = draw(0, 1) == 0 ? Settings() : Settings{"fabric.host.ports_per_nic=1"};
    try {
      check_scenario(read(yaml, settings));
    } catch (const std::runtime_error&) {
      discard();
    }
    EXPECT(run(yaml, settings).jobs.size() == 2);
  });
}

TEST_CASE("check refuses a job that the fabric cuts in two, and accepts one that needs no dead link") {
  const std::string yaml = simple("hosts: 4", collective("allreduce", "1MB")) + "\nfaults: [{link: 6}]";
  CHECK_THROWS_AS(check_scenario(read(yaml)), StuckError);
  CHECK_NOTHROW(check_scenario(read(yaml, {"faults.0.until=1ms"})));
  CHECK_NOTHROW(check_scenario(read(yaml, {"faults.0.at=1s"})));
  CHECK_THROWS_AS(
      check_scenario(read("tiny", {"network.routing=minhop", "network.subnet_manager.enabled=false"})),
      StuckError);
}

TEST_CASE("a step of the diagnosis that slows a job is said in words, and no cause gets a negative share") {
  const Result result = run(fault_input("diagnosis-negative-shares/5769.yaml"));
  const JobResult& job = result.jobs[2];
  CHECK((job.lost->placement == Time{} && job.lost->total() == job.time - job.uncontended_time));
  CHECK(job.lost->slower_packed > job.time);
  CHECK_THAT(terminal_report(result), has("beats packing") && !has("placement  -"));
  check_property(40, [] {
    const RandomFabric fabric = draw_fabric();
    const std::string yaml =
        fabric.yaml + draw_network({"ecmp", "minhop", "spray"}) +
        fmt::format("jobs: [{0}, {1}]", draw_traffic(fabric.gpus / 2), draw_traffic(fabric.gpus / 2));
    for (const JobResult& each : run(yaml).jobs) {
      const LostTime& lost = each.lost.value();
      EXPECT(std::min({lost.capacity, lost.collisions, lost.placement}) >= Time{});
      EXPECT(lost.best + lost.total() == each.time);
    }
  });
}

TEST_CASE("faster links never make a lone job 10% slower") {
  check_property(100, [] {
    const RandomFabric fabric = draw_fabric();
    const std::string yaml =
        fmt::format("{}{}diagnose: false\njobs: [{}]", fabric.yaml, draw_network({"ecmp", "spray", "minhop"}),
                    draw(0, 2) == 0 ? draw_training(fabric.gpus) : draw_collective());
    const std::string transport = "network.transport=" + draw_one({"roce", "tcp", "ultra_ethernet", "ideal"});
    const std::uint32_t gbps = 25U << draw(0, 3);
    // A faster NIC gets more channels, whose smaller messages cost a socket's thread more.
    const std::string channels = transport.ends_with("tcp") ? "network.channels=2" : "network.channels=auto";
    try {
      const JobResult before =
          run(yaml, {transport, channels, fmt::format("fabric.host.nic_speed={}G", gbps)}).jobs[0];
      const JobResult after =
          run(yaml, {transport, channels, fmt::format("fabric.host.nic_speed={}G", 2 * gbps)}).jobs[0];
      // NCCL's formula follows the NICs' speed, and may move to an algorithm that is slower.
      const auto choice = [](const AlgorithmPick& pick) {
        return std::tuple(pick.algorithm, pick.protocol, pick.largest);
      };
      if (!std::ranges::equal(before.picks, after.picks, {}, choice, choice)) discard();
      EXPECT(after.time / before.time <= 1.1);
    } catch (const InputError&) {
      discard();
    }
  });
}

TEST_CASE("under spraying, more uplinks never make a lone job 10% slower") {
  check_property(100, [] {
    const std::string yaml = fmt::format(
        "fabric: {{hosts: 16, host: {{gpus: {0}, nics: {0}, nic_speed: 400G}}, link_latency: 100ns, "
        "levels: [{{down: 4, up: 1}}, {{down: 64}}]}}\n{1}diagnose: false\njobs: [{2}]",
        1U << draw(0, 2), draw_network({"spray", "adaptive"}),
        draw_one({draw_training(16), draw_traffic(16), draw_collective()}));
    const std::uint32_t fewer = draw(1, 3);
    EXPECT(seconds(yaml, {fmt::format("fabric.levels.0.up={}", fewer + draw(1, 3))}) <=
           1.1 * seconds(yaml, {fmt::format("fabric.levels.0.up={}", fewer)}));
  });
}

TEST_CASE("a setting changes one key of a part that the scenario leaves to its default") {
  const std::string yaml = fault_input("set-default-host/set-default-host.yaml");
  for (const auto& [part, change] : std::vector<std::pair<std::string, std::string>>{
           {"fabric.host=dgx-h100", "fabric.host.nic_speed=200G"},
           {"fabric.switch=sn5600", "fabric.switch.latency=9us"},
           {"fabric.cables.copper=copper", "fabric.cables.copper.latency=9us"}}) {
    CHECK(seconds(yaml, {change}) == seconds(yaml, {part, change}));
  }
  const HostSpec tray = read(yaml, {"fabric.host=gb200-nvl72", "fabric.host.gpu.memory=100GB"}).fabric.host;
  CHECK((tray.gpu.name == "gb200" && tray.gpu.memory == Bytes{100'000'000'000}));
  CHECK(read(yaml, {"fabric.host.gpus=2", "fabric.host.nics=2", "fabric.host.nic_speed=100G"})
            .fabric.host.name.empty());
  CHECK(read("tiny", {"fabric.levels.1.switch.latency=9us"}).fabric.levels[1].hardware.ports ==
        read("tiny").fabric.hardware.ports);
  CHECK(read(fault_input("import-storage-runs-jobs/s.yaml"), {"fabric.host.gpu=b200"}).fabric.host.gpus == 2);
}

TEST_CASE("limits hold wherever their values can be set") {
  const ScratchFolder folder;
  const std::string catalog = "catalog=" + folder.write("c.yaml", "cables:\n  copper: {latency: 2s}\n");
  for (const auto& [settings, limit] : std::vector<std::pair<Settings, std::string>>{
           {{catalog}, "c.yaml:2:21: 'latency' can be at most 1 s"},
           {{"network.transport=tcp", "network.tcp.packet_cost=2s"}, "at most 1 s"},
           {{"fabric.sites.distance_km=40000", "fabric.cables.coherent.ns_per_m=100"}, "would take over 1 s"},
           {{"fabric.host={gpus: 1000, nics: 1, nic_speed: 400G}", "fabric.final_gpus=8388608"},
            "at most 8,388,608"},
           {{"fabric.tiers=4", "fabric.switch={ports: 256, port_speed: 400G}"},
            "idle; it can be built with 'tiers: 3'"},
           {{"fabric.levels=[{down: 8, up: 1000}, {down: 8, up: 2000}, {down: 8}]"}, "fewer uplinks"}}) {
    CHECK_THROWS_WITH(check_scenario(read("fabric: {gpus: 16}", settings)), has(limit));
  }
}

TEST_CASE("an error about a negative or non-finite number names its key") {
  const std::string number = GENERATE("-1", ".nan", ".inf", "1e999");
  for (const auto& [yaml, key] : std::map<std::string, std::string>{
           {"fabric: {gpus: @}", "gpus"},
           {"fabric: {gpus: 8, oversubscription: [1, @]}", "oversubscription"},
           {"fabric: {gpus: 8, host: @}", "host"},
           {"fabric: {gpus: 8, link_latency: @}", "link_latency"},
           {"fabric: {gpus: 8}\njobs: [{collective: {op: allreduce, size: @}}]", "size"},
           {"fabric: {gpus: 8}\neconomics: {gpu_usd: @}", "gpu_usd"}}) {
    CHECK_THROWS_WITH(read(std::string(yaml).replace(yaml.find('@'), 1, number)),
                      Catch::Matchers::Matches(".*:[12]:[0-9]+: " + key + ": .*"));
  }
  const ScratchFolder folder;
  CHECK_THROWS_WITH(
      read(simple("hosts: 2",
                  "{traffic: {file: " + folder.write("f.csv", "src,dst,bytes\n0,1," + number) + "}}")),
      has("f.csv:2:5: bytes: "));
}

TEST_CASE("a traffic file's times and sizes may carry their units") {
  const ScratchFolder folder;
  for (const auto& [name, text] :
       std::map<std::string, std::string>{{"a.csv", "src,dst,bytes,start_s\n0,1,50 MB,1.5ms\n"},
                                          {"b.csv", "src;dst;bytes;start\n0;1;0,05GB;1,5 ms\n"},
                                          {"c.cm", "Nodes 2\nConnections 1\n0->1 start 1.5ms size 50MB\n"}}) {
    CHECK_THAT(seconds(simple("hosts: 2", "{traffic: {file: " + folder.write(name, text) + "}}")),
               near(2.5e-3));
  }
  CHECK_THROWS_WITH(
      seconds(simple("hosts: 2",
                     "{traffic: {file: " + folder.write("d.csv", "src,dst,bytes,start\n0,1,1,5\n") + "}}")),
      has("has no unit"));
  CHECK_THROWS_WITH(
      seconds(simple("hosts: 2",
                     "{traffic: {file: " + folder.write("e.csv", "src,dst,bytes\n#REF!,1,1\n0,1,1") + "}}")),
      has("e.csv:2:1: src: '#REF!'"));
}

TEST_CASE("all that closim prints and stores is UTF-8, whatever the names") {
  const ScratchFolder folder;
  std::string name = GENERATE(R"(a\_\N\xe9)", "caf\xE9", "x");
  for (int i = 0; i < 70; ++i) name += "\xC3\xA9";
  folder.write("s.yaml",
               fmt::format("name: \"{0}\"\nfabric: {{gpus: 16}}\njobs: [{{name: \"{0}\", traffic: {{pattern: "
                           "shift, size: 1MB}}}}]",
                           name));
  folder.write("wrong.yaml", fmt::format("\"{}\": 1", name));
  const ProgramRun outcome =
      shell_in(folder, R"(set -e; mkdir o; "$0" run s.yaml --flows o/f --timeline o/t --html o/h >o/text
      "$0" run s.yaml --json >o/json; "$0" run o/json >o/again; "$0" sweep s.yaml --vary seed=1,2 --out o/s >o/swept
      ! "$0" run wrong.yaml 2>o/error; find o -type f -exec iconv -f UTF-8 -t UTF-8 {} + >/dev/null)");
  CAPTURE(outcome.err);
  CHECK(outcome.status == 0);
  CHECK(read(R"({name: "a\_b", fabric: {gpus: 8}})").name == "a\u00a0b");
}

TEST_CASE("a result with thousands of jobs opens again") {
  const ScratchFolder folder;
  std::string yaml = "fabric: {gpus: 16384}\njobs:\n";
  for (int job = 0; job < 6000; ++job) yaml += "- " + collective("allreduce", "1MB", "ranks: 2") + '\n';
  const std::string stored = json_text(json_of(run(yaml)), 2);
  CHECK(stored.size() > 8'000'000);
  CHECK(read_scenario(open_scenario(folder.write("r.json", stored))).jobs.size() == 6000);
}

TEST_CASE("no output shares standard output with --json, by any name") {
  for (const std::string name : {"-", "/dev/stdout"}) {
    const ProgramRun outcome = cli({"run", "tiny", "--json", "--flows", name});
    CHECK((outcome.status == 2 && outcome.out.empty()));
  }
  CHECK(cli({"sweep", "tiny", "--vary", "seed=1,2", "--out", "-"}).status == 2);
}

}  // namespace
}  // namespace closim::tests
