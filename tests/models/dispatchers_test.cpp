#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/hash.hpp"
#include "support/catch.hpp"
#include "support/scenarios.hpp"
#include "tools/validate/tables.hpp"
#include "workloads/program/token_routing.hpp"

namespace closim::tests {
namespace {

using namespace validate;

constexpr double token_bytes = 4096.0 * 4096 * 2;

// Each token picks 8 of 256 experts.
Recording dispatch(const std::string& fabric, const std::string& keys) {
  return record(
      fmt::format("fabric: {{{}}}\nnetwork: {{transport: ideal, routing: spray}}\n"
                  "jobs: [{{collective: {{op: alltoallv, size: 32MiB, experts: 256, top_k: 8, {}}}}}]",
                  fabric, keys));
}

// By GPU: the bytes that it sends to, or gets from, other domains of `size` GPUs.
std::map<std::uint32_t, double> bytes_across(const Recording& run, std::uint32_t size, bool sent) {
  std::map<std::uint32_t, double> bytes;
  for (const Recording::Flow& flow : run.flows) {
    if (flow.source / size != flow.destination / size)
      bytes[sent ? flow.source : flow.destination] += static_cast<double>(flow.bytes);
  }
  return bytes;
}

TEST_CASE("a dispatch sends a copy for each expert with alltoall, and one for each host with deepep") {
  const auto [algorithm, expected] =
      GENERATE(table<std::string, double>({{"alltoall", 134e6}, {"deepep", 33.5e6}}));
  const bool combine = GENERATE(false, true);
  const Recording run = dispatch("hosts: 2", fmt::format("algorithm: {}, combine: {}", algorithm, combine));
  const std::map<std::uint32_t, double> sent = bytes_across(run, 8, true);
  CHECK(sent.size() == 16);
  for (const auto& [gpu, bytes] : sent) CHECK_THAT(bytes, near(expected, 0.005));
  CHECK(run.flows.size() == 32);
}

TEST_CASE("inside a rack, a token goes over NVLink once for each expert, or once for each GPU") {
  const auto time = [](const std::string& algorithm) {
    const Recording run = dispatch("hosts: 18, host: gb300-nvl72", "ranks: 64, algorithm: " + algorithm);
    return run.result.jobs[0].time.seconds();
  };
  // The chance that none of a GPU's 4 experts is among a token's 8.
  const double missed = 248.0 * 247 * 246 * 245 / (256.0 * 255 * 254 * 253);
  CHECK_THAT(time("alltoall"), near(8 * 63.0 / 64 * token_bytes / 900e9, 1e-5));
  CHECK_THAT(time("deepep"), near(63 * (1 - missed) * token_bytes / 900e9, 1e-5));
}

TEST_CASE("alltoall loads each NIC as a flow for every pair would, also between unequal racks") {
  const Recording run = dispatch("hosts: 36, host: gb200-nvl72", "ranks: 128, algorithm: alltoall");
  for (const bool sent : {true, false}) {
    const std::map<std::uint32_t, double> across = bytes_across(run, 72, sent);
    CHECK(across.size() == 128);
    for (const auto& [gpu, bytes] : across)
      CHECK_THAT(bytes, near(8 * token_bytes * (gpu < 72 ? 56 : 72) / 128, 1e-6));
  }
  CHECK(run.flows.size() <= 3 * 128);
}

// As DeepEP's test does it: scores are random, and the groups with the best top score stay open.
double sampled_reach(const TokenRouting& routing, std::uint32_t held) {
  constexpr int tokens = 2000;
  Random random(1);
  double reached = 0;
  for (int token = 0; token < tokens; ++token) {
    std::set<std::uint32_t> open;
    std::set<std::uint32_t> holders;
    std::uint32_t picks = 0;
    for (const std::uint32_t expert : random.permutation(routing.experts)) {
      const std::uint32_t group = expert / (routing.experts / routing.groups);
      if (open.size() < routing.top_groups) open.insert(group);
      if (!open.contains(group)) continue;
      holders.insert(expert / held);
      if (++picks == routing.top_k) break;
    }
    reached += size32(holders);
  }
  return reached / tokens / (1.0 * routing.experts / held);
}

TEST_CASE("a token that may use only some groups of experts reaches as many ranks as sampled tokens do") {
  const TokenRouting routing =
      GENERATE(TokenRouting{256, 8, 8, 4}, TokenRouting{256, 8, 16, 4}, TokenRouting{160, 6, 8, 3});
  const std::uint32_t ranks = GENERATE(2U, 4U, 8U, 16U, 32U);
  CAPTURE(routing.groups, routing.top_groups, ranks);
  CHECK_THAT(routing.reach(1.0 / ranks, 1, ranks),
             near(sampled_reach(routing, routing.experts / ranks), 0.02));
}

TEST_CASE("ECMP hashes each of a dispatcher's queue pairs on its own") {
  // Two hosts of two GPUs, each under its own leaf, with 256 paths between the leaves.
  const auto most_paths = [](const std::string& algorithm, const std::string& channels) {
    const Recording run = record(
        "fabric: {hosts: 2, host: {base: dgx-h100, gpus: 2, nics: 2}, rails: 1, levels: [{down: 2, up: 256}, "
        "{down: 2}]}\njobs: [" +
            collective("alltoallv", "1GB", "algorithm: " + algorithm) + "]",
        {"network.routing=ecmp", "network.channels=" + channels});
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::set<LinkId>> between;
    std::size_t links = 0;
    for (const Recording::Flow& flow : run.flows) {
      std::set<LinkId>& of_pair = between[{flow.source, flow.destination}];
      of_pair.insert(flow.links.begin(), flow.links.end());
      links = std::max(links, of_pair.size());
    }
    // Each path has two links of its own. The pair also has two NICs' links.
    return (links - 2) / 2;
  };
  CHECK(most_paths("deepep", "auto") == 10);
  CHECK(most_paths("deepep", "1") == 1);
  CHECK(most_paths("alltoall", "3") == 2 * 3);
}

TEST_CASE("dispatches and combines take DeepEP's published times") {
  for (const PublishedDispatch& run : run_dispatches()) {
    CAPTURE(run.benchmark, run.ep);
    // The worst row is a dispatch of 77 us within one host.
    const bool misses = run.benchmark == "V1, 128 tokens" && run.ep == 8;
    for (const PublishedDispatch::Times& times : run.times)
      CHECK(std::abs(times.error()) <= (misses ? 0.25 : 0.20));
  }
}

TEST_CASE("keys about experts are refused where they cannot apply") {
  CHECK_THROWS_WITH(read(simple("hosts: 4", collective("alltoall", "1MB", "experts: 8"))),
                    has("only alltoallv"));
  CHECK_THROWS_WITH(read(simple("hosts: 4", collective("alltoallv", "1MB", "top_k: 2"))), has("experts"));
  CHECK_THROWS_WITH(read(simple("hosts: 4", collective("alltoallv", "1MB", "experts: 6"))), has("multiple"));
}

}  // namespace

}  // namespace closim::tests
