#include <fmt/core.h>
#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "support/catch.hpp"
#include "support/property.hpp"
#include "support/scenarios.hpp"
#include "workloads/collectives/algorithms.hpp"

namespace closim::tests {
namespace {

constexpr double buffer_seconds = gibibyte / line_rate;

std::string on_leaves(std::uint32_t ranks, const std::string& job) {
  return simple(fmt::format("hosts: {}, switch: {{ports: 64, port_speed: 400G}}", ranks), job);
}

std::string by(std::string_view algorithm, std::string_view op, const std::string& size = "1GiB") {
  return collective(std::string(op), size, fmt::format("algorithm: {}", algorithm));
}

template <class Visit>
void for_each_pairing(const Visit& visit) {
  for (const Algorithm& algorithm : algorithms()) {
    for (std::size_t op = 0; op < collective_op_names().size(); ++op) {
      if (algorithm.supports(static_cast<CollectiveOp>(op))) visit(algorithm, static_cast<CollectiveOp>(op));
    }
  }
}

// In buffers through one NIC, from Thakur, Rabenseifner and Gropp (2005) and Sanders, Speck and Träff (2009).
double textbook_buffers(std::string_view algorithm, CollectiveOp op, std::uint32_t n) {
  if (n == 1) return 0;
  if (algorithm == "linear") return n - 1;
  if (algorithm == "binomial") return std::bit_width(n - 1);
  if (algorithm == "sharp") return 1;
  if (algorithm == "tree" || algorithm == "nvls") return n == 2 ? 1 : n == 3 ? 1.5 : 2;
  if (algorithm == "halving_doubling" && op == CollectiveOp::allreduce && !std::has_single_bit(n))
    return 2 + bus_factor(op, std::bit_floor(n));
  return bus_factor(op, n);
}

TEST_CASE("every algorithm takes its textbook time for awkward rank counts") {
  const std::uint32_t n = GENERATE(1U, 2U, 3U, 5U, 6U, 7U, 8U, 24U, 1000U);
  for_each_pairing([&](const Algorithm& algorithm, CollectiveOp op) {
    // The operations' own test runs the million flows of the largest all-to-all.
    if (n == 1000 &&
        (op == CollectiveOp::alltoallv || (op == CollectiveOp::alltoall && algorithm.name == "direct")))
      return;
    CAPTURE(n, algorithm.name, name_of(op));
    CHECK_THAT(seconds(on_leaves(n, by(algorithm.name, name_of(op)))),
               near(textbook_buffers(algorithm.name, op, n) * buffer_seconds, 1e-5));
  });
}

TEST_CASE("only reduction in the switches beats the hosts' bound, and no link is over full") {
  for_each_pairing([](const Algorithm& algorithm, CollectiveOp op) {
    CAPTURE(algorithm.name, name_of(op));
    const Recording got = record(on_leaves(8, by(algorithm.name, name_of(op), "100MB")));
    if (op == CollectiveOp::allreduce)
      CHECK((got.result.jobs[0].time.seconds() >= 3.5e-3) != algorithm.in_switches);
    CHECK(std::ranges::max(got.links, {}, &LinkLoad::utilization).utilization <= 1);
  });
}

TEST_CASE("a double binary tree sends 2(n-1) buffers, and no rank over 2") {
  for (std::uint32_t n = 2; n <= 40; ++n) {
    std::vector<std::int64_t> sent(n);
    for (const Recording::Flow& flow : record(on_leaves(n, by("tree", "allreduce", "1000"))).flows)
      sent[flow.source] += flow.bytes;
    CAPTURE(n);
    CHECK(std::accumulate(sent.begin(), sent.end(), std::int64_t{0}) == 2000 * (n - 1));
    CHECK(std::ranges::max(sent) <= 2000);
  }
}

TEST_CASE("with every algorithm, the links' bytes are the flows' bytes times their hops") {
  const std::string host =
      GENERATE("{gpus: 1, nics: 1, nic_speed: 400G}", "{gpus: 4, nics: 2, nic_speed: 400G}");
  for_each_pairing([&](const Algorithm& algorithm, CollectiveOp op) {
    const Recording got = record(
        simple("hosts: 11, switch: {ports: 4, port_speed: 800G}", by(algorithm.name, name_of(op), "1MB")),
        {"network.routing=ecmp", "fabric.host=" + host});
    std::map<LinkId, double> expected;
    for (const Recording::Flow& flow : got.flows) {
      for (const LinkId link : flow.links) expected[link] += static_cast<double>(flow.bytes);
    }
    CAPTURE(host, algorithm.name, name_of(op));
    CHECK(!expected.empty());
    // Rows give whole bytes, and channels share them evenly.
    for (const LinkLoad& link : got.links) CHECK_THAT(link.bytes, near(expected[link.link], 1e-3));
  });
}

TEST_CASE("one-sided and broadcast exchanges receive the same bytes, and none beats that lower bound") {
  const std::string method = GENERATE("rma", "linear", "binomial", "ring", "multicast");
  const std::string op = GENERATE("get", "put");
  const Recording got = record(
      on_leaves(12, "{one_sided: {size: 1GiB, neighbors: 5, op: " + op + ", method: " + method + "}}"));
  const JobResult& job = got.result.jobs[0];
  CHECK(job.time.seconds() >= 5 * buffer_seconds);
  if (method == "rma" || method == "multicast") CHECK_THAT(job.time.seconds(), near(5 * buffer_seconds));
  CHECK_THAT(job.traffic->received_bytes, near(12 * 5 * gibibyte));
  CHECK_THAT(job.traffic->sent_bytes, near(12 * (method == "multicast" ? 1 : 5) * gibibyte));
  if (method != "rma") return;
  for (const Recording::Flow& flow : got.flows) {
    if (flow.bytes > 0)
      CHECK((op == "get" ? flow.source + 12 - flow.destination : flow.destination + 12 - flow.source) % 12 <=
            5);
  }
}

TEST_CASE("a get takes the round trip that ib_read_lat measures") {
  // Azure/aks-rdma-infiniband: 5.50 us for 2 bytes.
  CHECK_THAT(seconds(simple("hosts: 2", "{one_sided: {size: 2}}"), {"network.transport=infiniband"}),
             near(5.5e-6, 0.03));
}

TEST_CASE("multicast crosses each link of one tree once, and goes around a dead spine") {
  const std::string yaml =
      simple("hosts: 16, levels: [{down: 4, up: 2}, {down: 4}]", by("multicast", "broadcast"));
  for (const std::string spine : {"spine0", "spine1"}) {
    std::set<std::string> spines;
    int used = 0;
    for (const LinkLoad& link : record(yaml, {"network.routing=minhop",
                                              spine == "spine0" ? "faults=[]" : "faults=[{switch: spine0}]"})
                                    .links) {
      if (link.bytes == 0) continue;
      CHECK_THAT(link.bytes, near(gibibyte));
      ++used;
      if (link.from.starts_with("spine")) spines.insert(link.from);
    }
    CHECK(used == 16 + 4);
    CHECK(spines == std::set{spine});
  }
}

TEST_CASE("on hosts of 8 GPUs, each algorithm is bound by the links that it should be") {
  const auto time = [](const std::string& algorithm, int hosts) {
    return seconds(
               fmt::format("fabric: {{hosts: {}}}\nnetwork: {{transport: ideal, routing: spray}}\njobs: [{}]",
                           hosts, by(algorithm, "allreduce"))) /
           gibibyte;
  };
  CHECK_THAT(time("nvls", 1), near(1.125 / 450e9, 1e-6));
  CHECK_THAT(time("sharp", 16), near(1.0 / 400e9, 1e-6));
  CHECK_THAT(time("nvls", 16), near(2.0 / 400e9, 1e-6));
  CHECK_THAT(time("hierarchical", 16), near(2 * 0.875 / 450e9 + 2 * (15.0 / 16) / 400e9, 1e-6));
}

TEST_CASE("an all-to-allv lasts as long as its busiest rank receives") {
  const std::string algorithm = GENERATE("direct", "merged");
  CHECK_THAT(seconds(on_leaves(16, collective("alltoallv", "1GiB", "skew: 3, algorithm: " + algorithm))),
             near(3 * 15.0 / 16 * buffer_seconds, 1e-6));
}

TEST_CASE("a token's chance to reach some experts is the hypergeometric one") {
  CHECK_THAT((TokenRouting{8, 2}.reach(0.25, 2, 8)), near(1 - 6.0 / 8 * 5 / 7));
  CHECK_THAT((TokenRouting{8, 2}.reach(0.125, 1, 8)), near(0.25));
  // One expert from each of two groups out of four: half of the groups are missed in C(2,2) of C(4,2) draws.
  CHECK_THAT((TokenRouting{4, 2, 4, 2}.reach(0.5, 2, 4)), near(1 - 1.0 / 6));
  CHECK(8 * TokenRouting{256, 8, 8, 4}.reach(0.125, 8, 64) <= 4);
}

TEST_CASE("at the smallest and the largest sizes, NCCL's formula picks the fastest algorithm and protocol") {
  const std::string size = GENERATE("8", "4GiB");
  const std::string yaml =
      "fabric: {hosts: 16, switch: qm9700}\njobs: [" + collective("allreduce", size) + "]";
  double best = seconds(yaml, {"jobs.0.collective.algorithm=nvls"});
  for (const std::string algorithm : {"ring", "tree"}) {
    for (const std::string protocol : {"ll", "ll128", "simple"})
      best = std::min(best, seconds(yaml, {"jobs.0.collective.algorithm=" + algorithm,
                                           "jobs.0.collective.protocol=" + protocol}));
  }
  const JobResult job = run(yaml).jobs[0];
  CHECK_THAT(job.time.seconds(), near(best, 0.03));
  if (size == "8") CHECK((own_fields(job)["algorithm"] == "tree" && own_fields(job)["protocol"] == "ll"));
  if (size == "4GiB") CHECK(own_fields(run(yaml, {"network.sharp=true"}).jobs[0])["algorithm"] == "sharp");
}

TEST_CASE("NCCL's formula charges an all-reduce of two ranks for both of its steps") {
  // Over NVLink, Simple starts 1.8 us after LL and loses 2.8 us on each step. At 1.4 MB it wins back 5 to 7
  // us, since LL is capped at 141 GB/s: more than it loses in one step, and less than in two.
  const JobResult job =
      run("fabric: {hosts: 1}\njobs: [" + collective("allreduce", "1.4MB", "ranks: 2") + "]").jobs[0];
  CHECK(own_fields(job)["protocol"] == "ll");
}

TEST_CASE("every algorithm ends on any hosts, and both engines put the same bytes on the NICs") {
  std::vector<std::pair<Algorithm, CollectiveOp>> pairings;
  for_each_pairing(
      [&](const Algorithm& algorithm, CollectiveOp op) { pairings.emplace_back(algorithm, op); });
  check_property(150, [&] {
    const auto& [algorithm, op] = pairings[draw(0, size32(pairings) - 1)];
    const std::uint32_t hosts = draw(1, 7);
    const std::uint32_t gpus = 1U << draw(0, 2);
    const std::string yaml = fmt::format(
        "fabric: {{hosts: {}, host: {{gpus: {}, nics: {}, nic_speed: 400G}}, switch: {{ports: 8, port_speed: "
        "400G}}}}\n"
        "jobs: [{{collective: {{op: {}, algorithm: {}, size: {}, ranks: {}}}, placement: random}}]",
        hosts, gpus, 1U << draw(0, 2), name_of(op), algorithm.name, draw(0, 1) * draw(0, 3'000'000),
        draw(1, hosts * gpus));
    const Result flow = run(yaml, {algorithm.in_switches ? "engine=flow" : "engine=both"});
    EXPECT(flow.congestion->tiers[0].max_utilization <= 1 && flow.congestion->nvlink.max_utilization <= 1);
    if (!flow.packet) return;
    // Slices and acknowledgments add headers.
    const double bytes = flow.congestion->tiers[0].bytes;
    EXPECT(flow.packet->congestion->tiers[0].bytes >= 0.999 * bytes &&
           flow.packet->congestion->tiers[0].bytes <= 1.1 * bytes + 1e6);
  });
}

TEST_CASE("the packet engine refuses what its switches cannot do") {
  CHECK_THROWS_WITH(run("engine: packet\nfabric: {hosts: 4}\njobs: [" + by("sharp", "allreduce") + "]"),
                    has("use the flow engine"));
}

}  // namespace

}  // namespace closim::tests
