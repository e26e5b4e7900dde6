// Fabrics as their operators have them. The inputs are in data/faults.
#include <fmt/format.h>

#include "base/csv.hpp"
#include "support/catch.hpp"
#include "support/exports.hpp"
#include "support/imports.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

Settings file_in(const std::string& folder, const std::string& name) {
  return {"fabric.file=" + fault_input(folder + '/' + name)};
}

std::string graph_of(const ScratchFolder& folder, const std::string& name, const std::string& text) {
  return fmt::format("fabric: {{file: '{}'}}", folder.write(name, text));
}

TEST_CASE("Cumulus's, NetBox's, SONiC's and LLDP's lists give one fabric") {
  const std::string file = GENERATE("topology.dot", "netbox.csv", "sonic_links.csv", "both_ends.csv");
  const Result result =
      run(fault_input("cables-ethernet-lists/s.yaml"), file_in("cables-ethernet-lists", file));
  CHECK(result.fabric.hosts == 2);
  CHECK(result.fabric.switches == 3);
  CHECK(result.fabric.cables == 4);
  CHECK_THAT(result.jobs[0].time.seconds(), near(0.02));
  CHECK(warnings_of(result).empty());
}

TEST_CASE("a lab's management network and outside links are left out") {
  const std::string file = GENERATE("topology.dot", "lab.clab.yml");
  const Result result = size("fabric: {file: " TEST_DATA "/../../tools/fuzz/samples/" + file + "}");
  CHECK(result.fabric.hosts == 2);
  CHECK(result.fabric.switches == 2);
  CHECK(result.fabric.cables == 3);
  CHECK_THAT(warnings_of(result), has("Left out: 1 "));
}

TEST_CASE("a broken DOT or containerlab file is an error at its line") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(read(graph_of(folder, "a.dot", "graph g {\nhost0 -- s\nhost1 -- ;\n}")), has("a.dot:3:"));
  CHECK_THROWS_WITH(read(graph_of(folder, "a.dot", "graph g {\nhost0:e -- s:p\nhost1:e -- s:p\n}")),
                    has("a.dot:3:") && has("used twice"));
  CHECK_THROWS_WITH(
      read(graph_of(folder, "a.yml", "topology:\n nodes: {a: {}}\n links:\n - endpoints: ['a:1', 'b:1']")),
      has("a.yml:4:") && has("'b'"));
}

TEST_CASE("closim reads back its own DOT") {
  const ScratchFolder folder;
  const std::string given = "fabric: {gpus: 96, switch: {base: qm9700, ports: 16}, oversubscription: 3}";
  const FabricSummary before = size(given).fabric;
  const Result after = size(graph_of(folder, "a.dot", export_as("dot", given).text));
  CHECK(after.fabric.gpus == before.gpus);
  CHECK(after.fabric.switches == before.switches);
  CHECK(after.fabric.cables == before.cables);
  CHECK(!after.warnings.has("unused-columns"));
}

TEST_CASE("a cable's speed and length are read in their units, or refused") {
  const std::string scenario = fault_input("cable-list-misreads/a.yaml");
  CHECK_THROWS_WITH(read(scenario), has("thousands.csv:4:") && has("could be thousands or a decimal"));
  CHECK(size(scenario, file_in("cable-list-misreads", "speed.csv")).fabric.tiers[0].speed.gbps() == 100);
  const ScratchFolder folder;
  const auto list = [&](const std::string& columns, const std::string& cells) {
    return graph_of(folder, "a.csv",
                    fmt::format("a_device,b_device,{0}\nhost0,s,{1}\nhost1,s,{1}\n", columns, cells));
  };
  CHECK(size(list("length_m", "\"1,200\"")).fabric.bill.longest_cable_m == 1200);
  CHECK(size(list("length_m", "1\u00a0200")).fabric.bill.longest_cable_m == 1200);
  CHECK(size(list("length,length_unit", "100,ft")).fabric.bill.longest_cable_m == 31);
  CHECK(size(list("mbps,note", "25000,\"two\nlines\"")).fabric.tiers[0].speed.gbps() == 25);
  CHECK_THROWS_WITH(read(list("speed", "100")), has("a.csv:2:") && has("no unit"));
  CHECK_THROWS_WITH(read(list("link_speed", "100G")), has("'link_speed' is not read"));
  CHECK_THROWS_WITH(read(list("note", "\"open") + "\n"), has("a.csv:2:"));
  CHECK_THAT(seconds(fault_input("graphml-speed-ignored/s.yaml")), near(0.08));
}

TEST_CASE("rows with no ports are one cable only if every one has its mirror") {
  const Result both =
      size(fault_input("cable-list-misreads/a.yaml"), file_in("cable-list-misreads", "both-ends.csv"));
  CHECK(both.fabric.gpus == 2);
  CHECK(both.fabric.cables == 3);
  const ScratchFolder folder;
  CHECK(
      size(graph_of(folder, "a.csv", "a_device,b_device\nhost0,a\nhost1,b\na,b\nb,a\na,b\n")).fabric.cables ==
      5);
}

TEST_CASE("every cell that closim writes reads back as it was") {
  const std::string text = GENERATE("19\" rack", "a,b", "=A1", "-1", "two\nlines", "a;b", "\"", "it's");
  const std::string csv = "name,other\n" + csv_text(text) + ",x\n";
  CsvReader reader(csv, "a.csv", {"name", "other"}, {});
  REQUIRE(reader.next_row());
  CHECK(reader.cell(0) == text);
  CHECK(reader.cell(1) == "x");
  CHECK(size(fault_input("csv-quotes-garbled/a.yaml"), {"faults=[{switch: 19\" rack}]"})
            .faults->switches_down == 1);
}

TEST_CASE("a speed code is a mask, and a port in Init is down") {
  const Result masked = run(fault_input("import-db-csv-switch-speed/s.yaml"));
  CHECK_THAT(masked.jobs[0].time.seconds(), near(0.08));
  CHECK(!masked.warnings.has("unknown-speed"));
  const Result inactive = run(fault_input("import-link-not-active/s.yaml"));
  CHECK_THAT(inactive.jobs[0].time.seconds(), near(0.04));
  CHECK_THAT(warnings_of(inactive), has("'MF0;leaf1:MQM9700/U1' port 33"));
  const ScratchFolder folder;
  const std::string path = fault_input("import-link-not-active/ibdiagnet2.net_dump");
  const std::string unmanaged = run_checked({"sed", "s/: ACT /: INI /", path}).out;
  CHECK(size(graph_of(folder, "dump", unmanaged)).fabric.cables == 8);
}

TEST_CASE("a router is no host") {
  const auto [file, time] = GENERATE(table<std::string, double>({{"fabric.txt", 0.02}, {"xdr.txt", 0.01}}));
  const Result result =
      run(fault_input("import-routers-get-gpus/s.yaml"), file_in("import-routers-get-gpus", file));
  CHECK(result.fabric.gpus == 2);
  CHECK(result.fabric.tiers[0].down == 2);
  CHECK_THAT(result.jobs[0].time.seconds(), near(time));
}

TEST_CASE("an XDR switch is one chassis of four planes") {
  const FabricSummary fabric = size(fault_input("import-xdr-chassis/s.yaml"), {"fabric.switch="}).fabric;
  CHECK(fabric.switches == 3);
  CHECK(fabric.planes == 4);
  CHECK(fabric.rails == 1);
  CHECK(fabric.cables == 4);
  for (const TierSummary& tier : fabric.tiers) CHECK(tier.speed.gbps() == 800);
  double switches_usd = 0;
  for (const BillLine& line : fabric.bill.lines) switches_usd += line.kind == "switch" ? line.usd : 0;
  CHECK(switches_usd == 3 * 149'939);
}

TEST_CASE("a host is known by its first word, with or without its domain") {
  const Result named = size(fault_input("import-name-before-adapter-model/s.yaml"));
  CHECK(named.fabric.gpus == 4);
  CHECK(named.fabric.hosts == 2);
  CHECK(!named.warnings.has("unnamed-adapters"));
  const auto hosts_of = [](const std::vector<std::string>& names) {
    FabricText text(1);
    const std::size_t leaf = text.add_switch();
    for (const std::string& name : names) text.add_adapter(leaf, name);
    const ScratchFolder folder;
    return size(graph_of(folder, "dump", text.text())).fabric.hosts;
  };
  CHECK(hosts_of({"gpu1", "gpu1.example.org", "gpu2", "gpu2"}) == 2);
  CHECK(hosts_of({"gpu1.east", "gpu1.west"}) == 2);
}

TEST_CASE("Slurm's Gres gives the GPUs, however its lines are laid out") {
  const std::string scenario = fault_input("slurm-gres-count/s.yaml");
  const ScratchFolder folder;
  const std::string text =
      GENERATE("NodeName=gpu[1-2]\u00a0Gres=gpu:a100:8",
               "NodeName = gpu1,\\\n  gpu2 \\\n Gres = gpu:nvidia_a100-sxm4-80gb:8(S:0-1),nvme:1",
               "NodeName=DEFAULT Gres=gpu:A100:4,gpu:a100:4\nNodeName=gpu[1-2]");
  const Settings file = {"fabric.gpu_hosts.file=" + folder.write("slurm.conf", text)};
  CHECK(read(scenario, file).fabric.gpus() == 16);
  CHECK(read(scenario, file).fabric.host.gpu.name == "a100");
  CHECK(size(scenario, {"fabric.host=dgx-h100"}).warnings.has("slurm-gpus"));
}

TEST_CASE("ibdiagnet's tables route every pair") {
  const Result result = grade(fault_input("tables-fdbs/s.yaml"));
  CHECK(result.routing.used == "file");
  CHECK(result.routes->grade.unrouted_pairs == 0);
}

}  // namespace
}  // namespace closim::tests
