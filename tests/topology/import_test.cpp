#include <fmt/format.h>

#include <regex>

#include "base/input_file.hpp"
#include "support/cli.hpp"
#include "support/imports.hpp"

namespace closim::tests {
namespace {

std::string rails_dump() { return read_text_file(TEST_DATA "/opensm/rail-optimised/ibnetdiscover.txt", {}); }

Result size_of(const std::string& text, const Settings& settings = {}) {
  const ScratchFolder folder;
  return size(imported(folder.write("dump.txt", text)), settings);
}

TEST_CASE("a dump gives its hosts, rails and tiers, however it was captured") {
  const std::string clean = rails_dump();
  const std::string captured =
      "=~= PuTTY log =~=\r\r\n[root@ufm ~]# ibnetdiscover\r\n" +
      std::regex_replace(std::regex_replace(clean, std::regex("\t"), ""), std::regex("\n"), "\r\n") +
      "[root@ufm ~]# ";
  const std::vector<std::string> forms = {clean, captured, run_program({"gzip"}, clean).out,
                                          run_program({"xz"}, captured).out,
                                          std::regex_replace(clean, std::regex("lid [0-9]+"), "lid 0")};
  const Result result = size_of(forms.at(GENERATE(0U, 1U, 2U, 3U, 4U)));
  const FabricSummary& fabric = result.fabric;
  CHECK((fabric.hosts == 16 && fabric.gpus == 128 && fabric.rails == 8 && fabric.cables == 256));
  CHECK((fabric.tiers.size() == 2 && fabric.tiers[0].switches == 16 && fabric.tiers[1].switches == 4));
  CHECK(result.routing.lids == 148);
  CHECK_THAT(result.bisection->upper_gbps, near(64 * 200));
}

TEST_CASE("the one-line form of ibnetdiscover -p imports, idle ports and all") {
  const Result result = size_of(
      "DR path slid 0; dlid 0; 0 -> new Channel Adapter {01} portnum 1 lid 0-0 \"\"\n"
      "SW  3  9 0x00000000000000aa 4x SDR                    'it - self'\n"
      "SW  3  1 0x00000000000000aa 4x QDR - CA  1  1 0x0000000000000011 ( 'it - self' - 'a HCA-1' )\n"
      "SW  3  2 0x00000000000000aa 4x DDR - CA  2  2 0x0000000000000022 ( 'it - self' - 'b HCA-1' )\n"
      "CA  1  1 0x0000000000000011 4x QDR - SW  3  1 0x00000000000000aa ( 'a HCA-1' - 'it - self' )\n"
      "CA  2  2 0x0000000000000022 4x DDR - SW  3  2 0x00000000000000aa ( 'b HCA-1' - 'it - self' )\n");
  CHECK((result.fabric.hosts == 2 && result.fabric.switches == 1));
  // Four lanes of 5 Gb/s in 8b/10b code.
  CHECK(result.bisection->upper_gbps == 16);
  CHECK_THAT(warnings_of(result), has("'it - self' port 2 to 'b HCA-1' at 16 Gb/s"));
}

TEST_CASE("a truncated or inconsistent dump is an error that names the line") {
  const std::string text = rails_dump();
  for (std::size_t length = 400; length + 200 < text.size(); length += 997) {
    CHECK_THROWS_WITH(size_of(text.substr(0, length)),
                      Catch::Matchers::Matches(".*dump.txt:[0-9]+:[0-9]+: .*capture.*"));
  }
  CHECK_THROWS_WITH(size_of(text + text), has("listed twice"));
  CHECK_THROWS_WITH(size_of(run_program({"xz"}, text).out.substr(0, 900)), has("cut short"));
  CHECK_THROWS_WITH(size_of(run_program({"gzip"}, text).out.substr(0, 900)), has("cut short"));
  CHECK_THROWS_WITH(size_of("Switch 2 \"s\"\n[1] \"a\"[1]\n[2] \"a\"[1]\nCa 1 \"a\"\n[1] \"s\"[1]\n"),
                    has("dump.txt:3:1") && has("line 5"));
  CHECK_THROWS_WITH(size_of("hello\n"), has("no switch"));
}

TEST_CASE("an import's anomalies are reported, and stray adapters stay out of jobs") {
  FabricText fabric(1);
  for (int i = 0; i < 6; ++i) fabric.add_switch();
  for (std::size_t leaf = 0; leaf < 3; ++leaf) {
    for (int i = 0; i < 4; ++i) fabric.add_adapter(leaf, fmt::format("node{}{}", leaf, i / 2));
    fabric.connect(leaf, 3, leaf == 1 ? "1xHDR" : "4xHDR");
    if (leaf != 2) fabric.connect(leaf, 4);
  }
  fabric.connect(4, 4);
  fabric.add_adapter(3, "Mellanox Technologies Aggregation Node");
  fabric.add_adapter(3, "login");
  fabric.add_adapter(5, "MT4129 ConnectX7 Mellanox Technologies");
  const Result result = size_of(fabric.text());
  CHECK((result.fabric.hosts == 6 && result.fabric.gpus == 12 && result.fabric.aggregation_nodes == 1 &&
         result.fabric.tiers[1].switches == 2));
  CHECK_THAT(warnings_of(result), has("2 separate subnets") && has("1 leaf-spine cable may be missing") &&
                                      has("'switch2' has 1") && has("at 50 Gb/s") &&
                                      has("1 loopback cable") && has("leave out 2 hosts") &&
                                      has("No host name"));
  CHECK(size_of(fabric.text(), {"fabric.host={gpus: 4, nics: 1, nic_speed: 200G}"}).fabric.gpus == 8 * 4);
}

TEST_CASE("a leaf with no hosts is still a leaf") {
  FabricText fabric(1);
  for (int i = 0; i < 5; ++i) fabric.add_switch();
  for (std::size_t cable = 0; cable < 6; ++cable) fabric.connect(cable % 3, 3 + cable / 3);
  for (std::size_t host = 0; host < 4; ++host) fabric.add_adapter(host % 2);
  const std::vector<TierSummary> tiers = size_of(fabric.text()).fabric.tiers;
  CHECK((tiers.size() == 2 && tiers[0].switches == 3));
}

TEST_CASE("the spectral cut finds a bottleneck that the hosts' names hide") {
  FabricText fabric(1);
  fabric.connect(fabric.add_switch(), fabric.add_switch());
  for (std::size_t host = 0; host < 20; ++host) fabric.add_adapter(host % 2);
  const BisectionBounds bounds = *size_of(fabric.text()).bisection;
  CHECK_THAT(bounds.upper_gbps, near(200));
  CHECK_THAT(bounds.lower_gbps, near(200));
  CHECK_THAT(size_of(ring_of(8, 4).text()).bisection->upper_gbps, near(2 * 200));
}

TEST_CASE("an export imports as the same fabric, and trains in the same time") {
  const std::string job = "\njobs: [{training: {model: llama3-8b, tp: 2, pp: 2}}]";
  const std::string generated =
      "fabric: {hosts: 96, host: {gpus: 2, nics: 2, nic_speed: 400G}, switch: {base: qm9700, ports: 8}, "
      "oversubscription: [3, 1], link_latency: 125ns}";
  const std::string routing = GENERATE("minhop", "ftree", "spray", "adaptive");
  const ScratchFolder folder;
  const Result before = run(generated + job, {"network.routing=" + routing});
  const Result after = run(imported(folder.write("dump.txt", export_of(generated)), routing) + job);
  CHECK(after.routing.used == routing);
  CHECK((after.fabric.cables == before.fabric.cables && after.fabric.tiers.size() == 3 &&
         after.fabric.rails == 2));
  CHECK_THAT(after.jobs[0].time.seconds(), near(before.jobs[0].time.seconds()));
  CHECK_THAT(after.bisection->upper_gbps, near(before.bisection->upper_gbps));
}

}  // namespace
}  // namespace closim::tests
