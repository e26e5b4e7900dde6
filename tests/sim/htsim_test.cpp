// The packet engine against htsim's recorded results.
#include <fmt/core.h>

#include <cmath>
#include <map>

#include "support/catch.hpp"
#include "support/scenarios.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

Settings on(const std::string& file, int hosts, int seed = 1) {
  return {"jobs.0.traffic.file=" TEST_DATA "/htsim/" + file, fmt::format("fabric.gpus={}", hosts),
          fmt::format("fabric.switch.ports={}", std::lround(std::cbrt(4 * hosts))),
          fmt::format("seed={}", seed)};
}

double mean_flow_us(const Result& result) {
  return result.congestion->packets->completion_times.at(0).seconds * 1e6;
}

TEST_CASE("the lone flow takes 53.054 us") {
  // 500 packets, five more store-and-forward steps, the acknowledgment on six links, and twelve delays.
  const double expected = (500 + 5) * 81.28e-9 + 6 * 1.28e-9 + 12e-6;
  CHECK_THAT(seconds("peers/htsim-roce", on("single_128.cm", 128)), near(expected));
  CHECK_THAT(seconds("peers/htsim-spray", on("single_128.cm", 128)), near(expected, 0.005));
  CHECK_THAT(seconds("peers/htsim-uec", on("single_128.cm", 128)), near(expected));
}

TEST_CASE("RoCE incasts end when htsim's do, with no drop, and unfairly") {
  const auto [file, hosts, first_us, last_us] =
      GENERATE(table<std::string, int, double, double>({{"incast32_128.cm", 128, 488.991, 1310.73},
                                                        {"incast128_1024.cm", 1024, 333.349, 5210.01},
                                                        {"incast512_8192.cm", 8192, 659.526, 20815.8}}));
  const Recording got = record("peers/htsim-roce", on(file, hosts));
  CHECK_THAT(got.result.jobs[0].time.seconds() * 1e6, near(last_us, 0.01));
  CHECK(got.result.congestion->packets->drops == 0);
  CHECK_THAT(std::ranges::min(got.flows, {}, &Recording::Flow::finish).finish * 1e6, near(first_us, 0.25));
  CHECK(got.result.congestion->trees.at(0).to == "host0/nic0");
}

TEST_CASE("permutations finish, on average over five seeds, when htsim's do") {
  const auto [file, hosts, roce_us, spray_us] =
      GENERATE(table<std::string, int, double, double>({{"perm_128.cm", 128, 116.27, 56.85},
                                                        {"perm_1024.cm", 1024, 138.64, 57.62},
                                                        {"perm200kB_8192.cm.xz", 8192, 23.1, 17.66}}));
  const auto mean_us = [&, file = file, hosts = hosts](const std::string& scenario) {
    double sum = 0;
    for (int seed = 1; seed <= 5; ++seed) sum += mean_flow_us(run(scenario, on(file, hosts, seed)));
    return sum / 5;
  };
  // The README claims 2% for 1,024 hosts.
  CHECK_THAT(mean_us("peers/htsim-roce"), near(roce_us, hosts == 1024 ? 0.02 : 0.10));
  CHECK_THAT(mean_us("peers/htsim-spray"), near(spray_us, 0.15));
}

TEST_CASE("Ultra Ethernet's incasts end when uet-htsim's do, and trim") {
  const auto [file, hosts, control, last_us] = GENERATE(
      table<std::string, int, std::string, double>({{"incast32_128.cm", 128, "nscc", 1342.71},
                                                    {"incast128_1024.cm", 1024, "nscc", 5260.37},
                                                    {"incast512_8192.cm", 8192, "nscc", 21372.6},
                                                    {"incast32_128.cm", 128, "rccc", 1321.12},
                                                    {"incast32_128.cm", 128, "nscc-rccc", 1319.66}}));
  Settings settings = on(file, hosts);
  settings.push_back("network.packet.congestion_control=" + control);
  const Result result = run("peers/htsim-uec", settings);
  CHECK_THAT(result.jobs[0].time.seconds() * 1e6, near(last_us, 0.02));
  CHECK(result.congestion->packets->trims > 0);
  CHECK(result.congestion->packets->pause_frames == 0);
}

TEST_CASE("Ultra Ethernet's permutations finish, on average, when uet-htsim's do") {
  const auto [file, hosts, mean_us] = GENERATE(table<std::string, int, double>(
      {{"perm_128.cm", 128, 56.78}, {"perm_1024.cm", 1024, 57.62}, {"perm200kB_8192.cm.xz", 8192, 17.66}}));
  CHECK_THAT(mean_flow_us(run("peers/htsim-uec", on(file, hosts))), near(mean_us, 0.02));
}

// uet-htsim's option -failed 2 slows the first spine's first two links from the core to a quarter.
TEST_CASE("around two failed links, flows finish when uet-htsim's do, on average over five seeds") {
  const auto [choice, mean_us] =
      GENERATE(table<std::string, double>({{"oblivious", 226.5}, {"reps", 210.9}}));
  double sum = 0;
  for (int seed = 1; seed <= 5; ++seed) {
    Settings settings = on("into_pod_128.cm", 128, seed);
    settings.push_back("network.packet.path_choice=" + choice);
    settings.emplace_back(
        "faults=[{link: {from: spine0, to: core0}, speed: 25%}, {link: {from: spine0, to: core1}, speed: "
        "25%}]");
    sum += mean_flow_us(run("peers/htsim-uec", settings));
  }
  CHECK_THAT(sum / 5, near(mean_us, 0.05));
}

TEST_CASE("hashing doubles a permutation's median, and spraying keeps every flow near a lone one") {
  const auto percentile = [](const std::string& scenario, const std::string& name) {
    const auto times = run(scenario, on("perm_128.cm", 128)).congestion->packets->completion_times;
    return std::ranges::find(times, name, &PacketReport::Percentile::name)->seconds;
  };
  CHECK(percentile("peers/htsim-roce", "p50") > 2 * 53.054e-6);
  CHECK(percentile("peers/htsim-spray", "max") < 1.15 * 53.054e-6);
}

TEST_CASE("triggers start flows when htsim's do") {
  const std::map<std::uint32_t, double> finish_us = {
      {0, 20.5421}, {1, 90.2963}, {16, 41.0842}, {17, 110.838}, {32, 49.2122}, {33, 30.5421}, {48, 69.7542}};
  const Recording got = record(GENERATE("peers/htsim-roce", "peers/htsim-uec"), on("triggers_128.cm", 128));
  CHECK(got.flows.size() == finish_us.size());
  for (const Recording::Flow& flow : got.flows)
    CHECK_THAT(flow.finish * 1e6, near(finish_us.at(flow.source), 1e-5));
}

TEST_CASE("a bad .cm file is an error that names the line") {
  const auto [text, fix] =
      GENERATE(table<std::string, std::string>({{"0->1 start 0", "no size"},
                                                {"0->1 sise 5", "'size'"},
                                                {"0->999 size 5", "enlarge"},
                                                {"0->1 size 5 trigger 3", "never defined"},
                                                {"failure switch_type AGG", "faults"}}));
  const ScratchFolder folder;
  const std::string file = folder.write("t.cm", "Nodes 128\nConnections 1\n" + text + "\n");
  CHECK_THROWS_WITH(read("peers/htsim-roce", {"jobs.0.traffic.file=" + file}), has("t.cm:3:") && has(fix));
}

}  // namespace
}  // namespace closim::tests
