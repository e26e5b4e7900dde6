#include <fmt/core.h>

#include <map>

#include <numeric>

#include "support/catch.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

std::string on_one_switch(std::uint32_t ranks, const std::string& job) {
  return simple(fmt::format("hosts: {}, switch: {{ports: 4000, port_speed: 400G}}", ranks), job);
}

std::int64_t bytes_sent(const Recording& got) {
  return std::accumulate(got.flows.begin(), got.flows.end(), std::int64_t{0},
                         [](std::int64_t sum, const Recording::Flow& flow) { return sum + flow.bytes; });
}

TEST_CASE("every operation takes its textbook time for awkward rank counts") {
  const std::uint32_t n = GENERATE(1U, 2U, 3U, 5U, 6U, 7U, 8U, 24U, 1000U);
  const double others = (n - 1.0) / n;
  const double whole = n > 1 ? 1 : 0;
  for (const auto& [op, factor] : std::map<std::string, double>{{"allreduce", 2 * others},
                                                                {"allgather", others},
                                                                {"reducescatter", others},
                                                                {"alltoall", others},
                                                                {"broadcast", whole},
                                                                {"reduce", whole},
                                                                {"sendrecv", whole}}) {
    CAPTURE(n, op);
    const JobResult job = run(on_one_switch(n, collective(op, "1GiB"))).jobs[0];
    CHECK_THAT(job.time.seconds(), near(factor * gibibyte / line_rate, 1e-6));
    CHECK_THAT(own_fields(job)["busbw_gbyte_s"].get<double>(), near(whole * 50, 1e-6));
  }
}

TEST_CASE("sizes past 32 bits scale smoothly") {
  const std::int64_t size = GENERATE(12'935'233'536, (1LL << 31) - 1, 1LL << 31, (1LL << 31) + 1,
                                     (1LL << 32) - 1, 1LL << 32, (1LL << 32) + 1);
  CHECK_THAT(seconds(on_one_switch(2, collective("reducescatter", std::to_string(size))),
                     {"fabric.host.nic_speed=100G", "fabric.switch.ports=2"}),
             near(static_cast<double>(size) / 2 / 12.5e9));
}

TEST_CASE("empty and tiny messages end, and bytes are conserved") {
  const std::int64_t size = GENERATE(0, 1, 5, 13);
  const std::string transport = GENERATE("ideal", "roce");
  const auto sent = [&](const std::string& op) {
    return bytes_sent(
        record(on_one_switch(7, collective(op, std::to_string(size))), {"network.transport=" + transport}));
  };
  CHECK(sent("allreduce") == 2 * 6 * size);
  CHECK(sent("allgather") == 6 * size);
  CHECK(sent("broadcast") == 6 * size);
  CHECK(sent("sendrecv") == 7 * size);
  // Each rank keeps the smallest piece.
  CHECK(sent("alltoall") == 7 * (size - size / 7));
}

TEST_CASE("a ring has a channel for each NIC, and stays on its rails") {
  const Result result = run("fabric: {gpus: 256, switch: qm9700}\nnetwork: {transport: ideal}\njobs: [" +
                            collective("allreduce", "1GiB") + "]");
  CHECK_THAT(own_fields(result.jobs[0])["busbw_gbyte_s"].get<double>(), near(8 * 50, 1e-6));
  CHECK(result.congestion->tiers[1].bytes == 0);
}

TEST_CASE("a rack that NVLink joins needs no NIC") {
  const Result result = run("fabric: {racks: 2, host: gb200-nvl72}\nnetwork: {transport: ideal}\njobs: [" +
                            collective("allreduce", "1GiB", "group: 72") + "]");
  CHECK_THAT(own_fields(result.jobs[0])["busbw_gbyte_s"].get<double>(), near(900, 1e-6));
  CHECK(result.congestion->tiers[0].bytes == 0);
}

TEST_CASE("an all-to-all too large to hold is refused with an estimate") {
  CHECK_THROWS_WITH(read("fabric: {gpus: 131072}\njobs: [" + collective("alltoall", "1GiB") + "]"),
                    has("17,179,738,112 flows") && has("of memory") && has("group"));
}

}  // namespace
}  // namespace closim::tests
