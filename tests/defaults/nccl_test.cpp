// Collectives behave as NCCL 2.30 does. The expected picks come from the formulas of its src/graph/tuning.cc.
#include <fmt/format.h>
#include <map>

#include "support/catch.hpp"
#include "support/imports.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

std::string on_h100s(int gpus, const std::string& job) {
  return fmt::format("fabric: {{gpus: {}, switch: qm9700}}\njobs: [{}]", gpus, job);
}

TEST_CASE("a large all-gather leaves LL, and so loads the fabric once") {
  const JobResult job = run(fault_input("nccl-protocol/big.yaml")).jobs[0];
  CHECK(own_fields(job)["protocol"] != "ll");
  // Each of 16 racks sends what the other 1,023 ranks hold.
  CHECK_THAT(job.traffic.value().sent_bytes, near(16 * 1.7e9 * 1023 / 1024, 0.1));
}

TEST_CASE("a ring all-gather leaves LL where NCCL's formula does") {
  const auto [gpus, kibibytes] = GENERATE(table<int, int>({{16, 1024}, {128, 4096}, {1024, 32768}}));
  CAPTURE(gpus);
  const auto protocol = [ranks = gpus](int size) {
    return own_fields(
               run(on_h100s(ranks, collective("allgather", fmt::format("{}KiB", size), "algorithm: ring")))
                   .jobs[0])
        .at("protocol");
  };
  CHECK(protocol(kibibytes / 2) == "ll");
  CHECK(protocol(kibibytes) != "ll");
}

TEST_CASE("a large PAT loads every NIC alike, and its bytes fall off with distance as the steps' do") {
  const int ranks = GENERATE(65, 100, 256, 383);
  const std::string op = GENERATE("allgather", "reducescatter");
  const Recording run = record(simple(fmt::format("hosts: {}", ranks),
                                      collective(op, std::to_string(1000 * ranks), "algorithm: pat")));
  std::map<std::uint32_t, std::int64_t> sent;
  std::map<std::uint32_t, std::int64_t> received;
  std::map<int, double> by_distance;
  for (const Recording::Flow& flow : run.flows) {
    sent[flow.source] += flow.bytes;
    received[flow.destination] += flow.bytes;
    by_distance[std::abs(static_cast<int>(flow.source) - static_cast<int>(flow.destination))] +=
        static_cast<double>(flow.bytes);
  }
  for (std::uint32_t rank = 0; rank < static_cast<std::uint32_t>(ranks); ++rank)
    CHECK((sent[rank] == 1000 * (ranks - 1) && received[rank] == sent[rank]));
  for (const int distance : {1, 2, 4, 8})
    CHECK_THAT(by_distance[distance], near(1000.0 * ranks * ranks / (2 * distance), 0.2));
}

TEST_CASE("sends over the network never use LL") {
  CHECK(own_fields(run(fault_input("nccl-protocol/small-alltoall.yaml")).jobs[0])["protocol"] == "simple");
}

TEST_CASE("plain traffic leaves by its own GPU's NIC") {
  // Each packet of 4,096 bytes has 26 more, and adaptive routing over full links loses under 1%.
  CHECK_THAT(seconds(fault_input("pxn-on-plain-traffic/a.yaml")), near(1e9 / line_rate * 4122 / 4096, 0.01));
}

TEST_CASE("over sockets there is no LL128, and one thread serves all of a GPU's streams") {
  const std::string yaml = on_h100s(16, collective("allreduce", "1GB", "algorithm: ring"));
  for (const std::string size : {"1MB", "16MB", "1GB"})
    CHECK(own_fields(run(yaml, {"network.transport=tcp", "jobs.0.collective.size=" + size}).jobs[0])
              .at("protocol") != "ll128");
  CHECK_THAT(seconds(yaml, {"network.transport=tcp", "network.channels=4"}),
             near(seconds(yaml, {"network.transport=tcp", "network.channels=1"}), 0.02));
}

TEST_CASE("network.nvls turns NVLink SHARP off") {
  const std::string yaml = on_h100s(8, collective("allreduce", "4GB"));
  CHECK(own_fields(run(yaml).jobs[0])["algorithm"] == "nvls");
  CHECK(own_fields(run(yaml, {"network.nvls=false"}).jobs[0])["algorithm"] == "ring");
}

TEST_CASE("a channel has one buffer in flight, which limits a ring between sites") {
  const std::string yaml =
      "fabric: {gpus: 16, sites: {count: 2, distance_km: 100, border_switch: jericho3-chassis}}\n"
      "network: {routing: spray, channels: 1}\njobs: [" +
      collective("allreduce", "8GB", "algorithm: ring, protocol: simple") + "]";
  // Each of 8 channels carries an eighth of 2 x 15/16 of the data, and a round trip takes 1 ms.
  CHECK_THAT(seconds(yaml), near(8e9 / 8 * 2 * 15 / 16 / (4 << 20) * 1e-3, 0.06));
  CHECK(seconds(yaml, {"network.nccl_buffer=1GiB"}) < seconds(yaml) / 3);
}

TEST_CASE("a NIC's own cost of a message slows small collectives") {
  const std::string yaml =
      "fabric: {gpus: 16}\njobs: [" + collective("allreduce", "8", "algorithm: tree") + "]";
  // A tree of two hosts crosses the network once each way.
  CHECK_THAT(seconds(yaml, {"fabric.host.nic={base: connectx-7, message_cost: 25us}"}) -
                 seconds(yaml, {"fabric.host.nic={base: connectx-7, message_cost: 15us}"}),
             near(2 * 10e-6, 0.01));
}

}  // namespace
}  // namespace closim::tests
