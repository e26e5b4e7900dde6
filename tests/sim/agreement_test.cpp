// The two engines on the same jobs.
#include "support/catch.hpp"
#include "support/packets.hpp"
#include "support/property.hpp"
#include "support/random_scenarios.hpp"
#include "tools/process/process.hpp"
#include "workloads/collectives/algorithms.hpp"

namespace closim::tests {
namespace {

TEST_CASE("four messages on one socket or windowed queue pair take as long as one of their total size") {
  const std::string network =
      GENERATE("transport: tcp", "transport: roce, window: 16KB", "transport: ultra_ethernet, window: 16KB");
  const ScratchFolder folder;
  const auto both = [&](const std::string& rows) {
    return run(packets("hosts: 2",
                       "{traffic: {file: " + folder.write("t.csv", "src,dst,bytes\n" + rows) + "}}", network),
               {"engine=both"});
  };
  const Result one = both("0,1,400MB\n");
  const Result four = both("0,1,100MB\n0,1,100MB\n0,1,100MB\n0,1,100MB\n");
  CHECK_THAT(four.jobs[0].time.seconds(), near(one.jobs[0].time.seconds(), 0.001));
  CHECK_THAT(four.packet->jobs[0].time.seconds(), near(one.packet->jobs[0].time.seconds(), 0.001));
  CHECK_THAT(four.jobs[0].time.seconds(), near(four.packet->jobs[0].time.seconds(), 0.01));
}

TEST_CASE("messages to different peers each have their own window") {
  const std::string network = "transport: roce, window: 16KB";
  CHECK_THAT(seconds(packets("hosts: 3", incast("100MB"), network), {"engine=flow"}),
             near(seconds(packets("hosts: 2", incast("100MB"), network), {"engine=flow"})));
}

TEST_CASE("chains that keep each other's links busy end when those links have sent everything") {
  // Each link carries three blocks, and one of them from the start.
  const double sending = 3e6 * 4178 / 4096 / 12.5e9;
  const Result flow =
      run(packets("hosts: 4", "{one_sided: {op: put, size: 1MB, neighbors: 3, method: ring}}"),
          {"engine=both", "fabric.host.nic_speed=100G"});
  CHECK_THAT(flow.jobs[0].time.seconds(), near(sending, 0.03));
  CHECK_THAT(flow.packet->jobs[0].time.seconds(), near(sending, 0.03));
  CHECK(flow.packet->jobs[0].contention() > 0.99);
}

// One switch joins all hosts. Several senders to one receiver do contend, once that costs a packet. So do the
// many messages of a small all-to-all, which wait for their core and then for their NIC; see
// docs/reference/validation.md.
TEST_CASE("where nothing contends the engines agree within 10%, on any algorithm, size and transport") {
  check_property(400, [] {
    const Algorithm& algorithm = algorithms()[draw(0, size32(algorithms()) - 1)];
    if (algorithm.in_switches) discard();
    std::vector<std::string> ops;
    for (std::uint32_t each = 0; each < collective_op_names().size(); ++each) {
      if (algorithm.supports(static_cast<CollectiveOp>(each))) ops.emplace_back(collective_op_names()[each]);
    }
    const std::uint32_t gpus = algorithm.name == "pat" ? 1 : 1U << draw(algorithm.name == "nvls" ? 1 : 0, 3);
    const std::string op = draw_one(ops);
    const std::string speed = draw_one({"100G", "400G", "800G"});
    const std::string yaml = fmt::format(
        "engine: both\ndiagnose: false\nfabric: {{hosts: {0}, rails: 1, host: {{gpus: {1}, nics: {1}, "
        "nic_speed: {2}}}, switch: "
        "{{ports: 64, port_speed: {2}}}}}\nnetwork: {{transport: {3}}}\njobs: [{4}]",
        draw(2, 8), gpus, speed, draw_one({"infiniband", "roce", "ultra_ethernet", "tcp"}),
        collective(op, std::to_string(draw(8, 15) << draw(op.starts_with("alltoall") ? 19 : 0, 20)),
                   fmt::format("algorithm: {}", algorithm.name)));
    const Result flow = run(yaml);
    if (report(*flow.packet).drops + report(*flow.packet).trims > 0) discard();
    EXPECT(std::abs(flow.packet->jobs[0].time / flow.jobs[0].time - 1) <= 0.1);
  });
}

}  // namespace
}  // namespace closim::tests
