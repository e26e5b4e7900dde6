// The counts here are worked out from NCCL 2.30's source.
#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <set>

#include "support/catch.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

// Every port has a leaf of its own with so many uplinks that each queue pair's hash shows as one of them.
std::string two_hosts_far_apart(const std::string& host, const std::string& job) {
  return fmt::format(
      "fabric: {{hosts: 2, host: {}, switch: {{ports: 4096, port_speed: 400G}}, levels: [{{down: 1, up: "
      "251}}, "
      "{{down: 16}}]}}\nnetwork: {{routing: ecmp}}\njobs: [{}]",
      host, job);
}

// Of the first host's first NIC. Two hashes may meet on an uplink, but not under all of three seeds.
std::size_t queue_pairs_seen(const std::string& yaml, Settings settings = {}) {
  std::size_t most = 0;
  settings.emplace_back();
  for (const int seed : {1, 2, 3}) {
    settings.back() = fmt::format("seed={}", seed);
    const Recording got = record(yaml, settings);
    std::set<LinkId> uplinks;
    for (const Recording::Flow& flow : got.flows) {
      for (const LinkId link : flow.links) {
        if (got.links.at(link.value).from == "leaf0" && got.links.at(link.value).to.starts_with("spine"))
          uplinks.insert(link);
      }
    }
    most = std::max(most, uplinks.size());
  }
  return most;
}

std::string allreduce_on(int gpus_per_host, const std::string& algorithm, const std::string& size = "16MiB") {
  return fmt::format(
      "{{collective: {{op: allreduce, algorithm: {}, protocol: simple, size: {}}}, placement: "
      "{{gpus_per_host: {}}}}}",
      algorithm, size, gpus_per_host);
}

TEST_CASE("a collective opens as many queue pairs on a NIC as NCCL does, and ECMP hashes each") {
  const auto [host, gpus, algorithm, expected] = GENERATE(table<std::string, int, std::string, std::size_t>({
      {"dgx-h100", 1, "ring", 4},  // one ring of 48 GB/s is split in two, and then doubled
      {"dgx-h100", 8, "ring", 2},  // eight of 45 GB/s are only doubled
      {"dgx-a100", 1, "ring", 2},  // one of 24 GB/s is too slow to split
      {"dgx-h100", 1, "tree", 4},
      {"dgx-h100", 8, "hierarchical", 4},
      {"dgx-h100", 8, "nvls", 16},
      {"dgx-h100", 1, "halving_doubling", 1},
  }));
  CAPTURE(host, gpus, algorithm);
  const std::string yaml = two_hosts_far_apart(host, allreduce_on(gpus, algorithm));
  CHECK(queue_pairs_seen(yaml) == expected);
  CHECK(queue_pairs_seen(yaml, {"network.transport=ideal"}) == expected);
  CHECK(queue_pairs_seen(yaml, {"network.channels=1"}) == 1);
}

TEST_CASE("channels multiply with queue pairs, on both engines, and plain messages have none") {
  const std::string engine = GENERATE("engine=flow", "engine=packet");
  const std::string yaml = two_hosts_far_apart("dgx-h100", allreduce_on(1, "ring", "1MiB"));
  CHECK(queue_pairs_seen(yaml, {engine}) == 4);
  CHECK(queue_pairs_seen(yaml, {engine, "network.channels=3", "network.queue_pairs=2"}) == 6);
  CHECK(queue_pairs_seen(yaml, {engine, "jobs.0.collective.protocol=none"}) == 1);
  CHECK(
      queue_pairs_seen(two_hosts_far_apart("dgx-h100", "{traffic: {pattern: shift, distance: 8, size: 1MB}}"),
                       {engine, "network.channels=8"}) == 1);
}

TEST_CASE("a small collective takes a channel for each 32 KiB") {
  const auto [size, expected] = GENERATE(
      table<std::string, std::size_t>({{"8", 1}, {"63KiB", 1}, {"64KiB", 2}, {"96KiB", 3}, {"1MiB", 4}}));
  CHECK(queue_pairs_seen(two_hosts_far_apart("dgx-h100", allreduce_on(1, "ring", size))) == expected);
}

TEST_CASE("a ring through NVL72 racks uses only the 16 NICs that fill NVLink") {
  std::set<std::uint32_t> senders;
  for (const Recording::Flow& flow :
       record("fabric: {racks: 2, host: gb200-nvl72}\njobs: [" + allreduce_on(4, "ring", "1GiB") + "]")
           .flows) {
    if (flow.source < 72 && flow.destination >= 72) senders.insert(flow.destination);
  }
  CHECK(senders.size() == 16);
}

TEST_CASE("a pipeline's sends have NCCL's four channels") {
  CHECK(queue_pairs_seen(
            two_hosts_far_apart("{gpus: 1, nics: 1, nic_speed: 400G}",
                                "{training: {model: llama3-8b, tp: 1, pp: 2, global_batch: 2}}")) == 4);
}

TEST_CASE("a send moves 14 GB/s on each channel, and a larger communicator has fewer of them") {
  const auto [hosts, gpus, rate] = GENERATE(table<int, int, double>({
      {10, 1, 2 * 14e9},  // 2 batches of peers share 4 channels
      {10, 4, 2 * 14e9},  // 5 share 16
      {10, 8, 1 * 14e9},  // 10 share 16
  }));
  const std::string yaml = fmt::format(
      "fabric: {{hosts: {}, switch: qm9700}}\njobs: [{{collective: {{op: sendrecv, size: 64MB}}, "
      "placement: {{gpus_per_host: {}}}}}]",
      hosts, gpus);
  CAPTURE(hosts, gpus);
  CHECK_THAT(64e6 / seconds(yaml), near(rate, 0.02));
  CHECK_THAT(64e6 / seconds(yaml, {"engine=packet"}), near(rate, 0.02));
  CHECK(64e6 / seconds(yaml, {"network.channels=4"}) > 0.85 * line_rate);
  CHECK(64e6 / seconds(yaml, {"jobs.0.collective.protocol=none"}) > 0.95 * line_rate);
}

TEST_CASE("channels that take the same path change neither the flows nor the time") {
  const auto [fabric, routing] = GENERATE(table<std::string, std::string>({
      {"hosts: 8", "ecmp"},  // one leaf
      {"hosts: 8, levels: [{down: 2, up: 2}, {down: 4}]", "spray"},
      {"hosts: 8, levels: [{down: 2, up: 2}, {down: 4}]", "ftree"},
  }));
  CAPTURE(fabric, routing);
  const std::string yaml = simple(fabric, collective("allreduce", "1GiB"));
  const Recording one = record(yaml, {"network.routing=" + routing, "network.channels=1"});
  const Recording many = record(yaml, {"network.routing=" + routing, "network.channels=16"});
  CHECK(many.flows.size() == one.flows.size());
  CHECK_THAT(many.result.jobs[0].time.seconds(), near(2 * 7 / 8.0 * gibibyte / line_rate, 1e-6));
}

TEST_CASE("PAT sends half of its pieces to the nearest rank, and one to the farthest") {
  const std::string op = GENERATE("allgather", "reducescatter");
  std::map<std::uint32_t, std::int64_t> by_distance;
  for (const Recording::Flow& flow :
       record(simple("hosts: 11", collective(op, "11000", "algorithm: pat"))).flows) {
    if (flow.source == 0)
      by_distance[op == "allgather" ? 11 - flow.destination : flow.destination] += flow.bytes;
  }
  // The lowest bits of 1 to 10.
  CHECK(by_distance == std::map<std::uint32_t, std::int64_t>{{1, 5000}, {2, 3000}, {4, 1000}, {8, 1000}});
}

TEST_CASE("auto takes PAT for small pieces, and only with one rank in each NVLink domain") {
  const auto pick = [](const std::string& size, int gpus) {
    return own_fields(
               run(fmt::format(
                       "fabric: {{hosts: 64}}\njobs: [{{collective: {{op: allgather, size: {}}}, placement: "
                       "{{gpus_per_host: {}}}}}]",
                       size, gpus))
                   .jobs[0])
        .at("algorithm");
  };
  CHECK(pick("1MiB", 1) == "pat");
  CHECK(pick("1GiB", 1) == "ring");
  CHECK(pick("1MiB", 2) == "ring");
}

}  // namespace
}  // namespace closim::tests
