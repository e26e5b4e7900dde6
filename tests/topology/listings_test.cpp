#include <regex>

#include "base/input_file.hpp"
#include "support/cli.hpp"
#include "support/exports.hpp"
#include "support/imports.hpp"

namespace closim::tests {
namespace {

std::string listing(const std::string& name) { return TEST_DATA "/listings/" + name; }

Result size_of_listing(const std::string& text) {
  const ScratchFolder folder;
  return size(imported(folder.write("listing", text)));
}

TEST_CASE("every tool's listing of one fabric gives the same cables") {
  const std::string name = GENERATE("ibnetdiscover-ports.txt", "iblinkinfo.txt", "iblinkinfo-line.txt",
                                    "iblinkinfo-switches-only.txt", "iblinkinfo-no-lids.txt",
                                    "opensm-subnet.lst", "ibdiagnet2.net_dump", "ibdiagnet2.db_csv");
  CAPTURE(name);
  CHECK(export_as("graphml", imported(listing(name))).text ==
        export_as("graphml", imported(listing("ibnetdiscover.txt"))).text);
  const FabricSummary fabric = size(imported(listing(name))).fabric;
  CHECK((fabric.hosts == 4 && fabric.switches == 6 && fabric.cables == 16 &&
         fabric.tiers[0].speed.gbps() == 100));
}

TEST_CASE("OpenSM's own tables route the fabric of any listing that has GUIDs") {
  const std::string name = GENERATE("ibnetdiscover.txt", "iblinkinfo.txt", "iblinkinfo-line.txt",
                                    "opensm-subnet.lst", "ibdiagnet2.db_csv", "ibdiagnet2.net_dump");
  CAPTURE(name);
  const Result result =
      grade(imported(listing(name), "file"), {"network.subnet_manager.tables=" + listing("dump_fts.txt")});
  CHECK((result.routing.used == "file" && result.routes->grade.unrouted_pairs == 0));
}

TEST_CASE("iblinkinfo's lanes and their signaling rate give a cable's speed") {
  const Result result = size(fault_input("import-iblinkinfo/s.yaml"));
  CHECK((result.fabric.switches == 1 && result.fabric.adapters == 2 && result.fabric.cables == 2));
  CHECK(result.fabric.tiers[0].speed.gbps() == 200);
  const std::string text = read_text_file(fault_input("import-iblinkinfo/links.txt"), {});
  for (const auto& [link, gbps] : std::map<std::string, double>{{"4X 10.0 Gbps", 32},
                                                                {"4X 10.0 Gbps (FDR10)", 40},
                                                                {"2X 106.25 Gbps", 200},
                                                                {"4X 212.5 Gbps", 800}}) {
    CHECK(size_of_listing(std::regex_replace(text, std::regex("4X +53.125 Gbps"), link))
              .fabric.tiers[0]
              .speed.gbps() == gbps);
  }
  const std::string down =
      "           9    3[  ] ==(                Down/ Polling)==>             [  ] \"\" ( )\n";
  CHECK(size_of_listing(std::regex_replace(text + down, std::regex("\n"), "  \n")).fabric.cables == 2);
}

TEST_CASE("a listing that is cut short is an error that names the line") {
  const std::string text = read_text_file(
      listing(GENERATE("iblinkinfo.txt", "iblinkinfo-line.txt", "ibdiagnet2.net_dump", "ibdiagnet2.db_csv")),
      {});
  for (std::size_t length = 400; length + 300 < text.size(); length += 131) {
    CAPTURE(text.substr(0, length));
    CHECK_THROWS_WITH(size_of_listing(text.substr(0, length)),
                      Catch::Matchers::Matches(".*listing:[0-9]+:[0-9]+: .*capture.*"));
  }
}

TEST_CASE("iblinkinfo's ports that nothing tells apart are refused, and -l tells them apart") {
  const auto anonymous = [](const std::string& name) {
    const std::string unnamed =
        std::regex_replace(read_text_file(listing(name), {}), std::regex("(leaf|spine)[0-9]"), "switch");
    return std::regex_replace(unnamed, std::regex(R"([0-9]+( +[0-9]+\[))"), "0$1");
  };
  CHECK_THROWS_WITH(
      size_of_listing(std::regex_replace(anonymous("iblinkinfo.txt"), std::regex("host[0-9]+"), "ca")),
      has("iblinkinfo -l"));
  CHECK(size_of_listing(anonymous("iblinkinfo-line.txt")).fabric.cables == 16);
}

TEST_CASE("a file from a tool that closim does not read is named, and the advice reads it where it can") {
  CHECK_THROWS_WITH(size(imported(listing("ibnodes.txt"))), has("output of ibnodes") && has("iblinkinfo"));
  CHECK_THROWS_WITH(size(imported(listing("dump_fts.txt"))), has("network.subnet_manager.tables"));
  for (const auto& [text, tool] : std::map<std::string, std::string>{
           {"$ ibstat\nCA 'mlx5_0'\n\tCA type: MT4129\n", "listing:2:1: this is the output of ibstat"},
           {"hca_id:\tmlx5_0\n", "ibv_devinfo"},
           {"\tGPU0\tGPU1\tNIC0\tCPU Affinity\tNUMA Affinity\n", "nvidia-smi"},
           {"-I- Discovering ... 14 nodes\n", "ibdiagnet's log"},
           {"SwitchName=s0 Nodes=a[1-2]\n", "topology.conf"}}) {
    CHECK_THROWS_WITH(size_of_listing(text), has(tool));
  }
  const ScratchFolder folder;
  for (const std::string format : {"graphml", "dot", "cables"}) {
    const std::string misnamed = imported(folder.write("fabric.txt", export_as(format, "tiny").text));
    CHECK_THROWS_WITH(size(misnamed), has("set 'topology: graph'"));
    CHECK(size(misnamed, {"fabric.topology=graph"}).fabric.cables == size("tiny").fabric.cables);
  }
  CHECK_THROWS_WITH(size_of_listing("LLDP neighbors:\n"), has("a_device, b_device and gbps"));
  CHECK(size("fabric: {topology: graph, file: " +
             folder.write("own", "a_device,b_device,gbps\nhost1,s,400\n") + "}")
            .fabric.cables == 1);
}

}  // namespace
}  // namespace closim::tests
