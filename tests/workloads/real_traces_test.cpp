#include "support/cli.hpp"
#include "support/imports.hpp"
#include "support/traces.hpp"

namespace closim::tests {
namespace {

nlohmann::json run_fault(const std::string& folder, const std::string& setting = "seed=1") {
  return cli_json({"run", fault_input(folder + "/s.yaml"), "--set", setting})["jobs"][0];
}

TEST_CASE("a Chakra compute that is given as work takes its time on the GPU's roofline") {
  // 98.9 TFLOP at 989 TFLOP/s, and then an all-reduce of 1 MiB.
  const double time = run_fault("chakra-num-ops")["time_s"];
  CHECK((time >= 0.1 && time < 0.1001));
  CHECK_THAT(run_fault("chakra-num-ops", "fabric.host=dgx-a100")["time_s"].get<double>(),
             near(98.9 / 312, 1e-3));

  const ScratchFolder folder;
  const auto replay = [&](const std::string& nodes, const Settings& settings = {}) {
    return run(trace("chakra", folder.write("t.0.et", nodes)), settings);
  };
  const std::string memory_bound = work_node(1, 1000, 3'350'000'000);
  CHECK_THAT(replay(memory_bound).jobs[0].time.seconds(), near(1e-3));
  CHECK_THAT(replay(memory_bound + work_node(2, 989'000'000'000, 0)).jobs[0].time.seconds(), near(2e-3));
  CHECK_THAT(replay(work_node(1, 989'000'000'000, 1, number(7, 5000))).jobs[0].time.seconds(), near(5e-3));
  // A 3g.40gb has half of the memory's bandwidth.
  CHECK_THAT(replay(memory_bound, {"mig=[{slices: {3g.40gb: 1}}]", "jobs.0.placement.slice=3g.40gb"})
                 .jobs[0]
                 .time.seconds(),
             near(2e-3));
  CHECK(replay(work_node(1, 1000, 1000, attribute("is_cpu_op", 1))).warnings.has("untimed-computes"));
}

TEST_CASE("in a process group of two, a Chakra message goes to the other rank") {
  const std::string folder = fault_input("chakra-pytorch-send-recv");
  const Recording recording = record(simple(
      "hosts: 2", "{trace: {format: chakra, path: " + folder + "/t, groups: " + folder + "/groups.json}}"));
  REQUIRE(recording.flows.size() == 1);
  const Recording::Flow& flow = recording.flows[0];
  CHECK(std::tuple(flow.source, flow.destination, flow.bytes) == std::tuple(0U, 1U, 1 << 20));
  CHECK(run_fault("chakra-pytorch-send-recv")["ranks"] == 2);
}

// Ranks 1, 2 and 3 form a pipeline, and pass on 50 MB. `caller` writes the host's node before a message's.
void write_pipeline(const ScratchFolder& folder, const std::function<std::string(bool, int, int)>& caller) {
  const auto message = [&](bool sends, int stage, const std::string& more) {
    const std::uint64_t id = sends ? 20 : 10;
    return sized(number(1, id) + number(3, 4) + attribute("is_cpu_op", 1) +
                 caller(sends, stage, sends ? stage + 1 : stage - 1)) +
           sized(number(1, id + 1) + number(3, sends ? 5 : 6) + number(4, id) + number(5, id) +
                 attribute("comm_size", 50'000'000) + part(10, part(1, "pg_name") + part(29, "7")) + more);
  };
  folder.write("t.0.et", work_node(1, 0, 0));
  folder.write("t.1.et", message(true, 0, ""));
  folder.write("t.2.et", message(false, 1, "") + message(true, 1, number(5, 11)));
  folder.write("t.3.et", message(false, 2, ""));
}

TEST_CASE("in a larger group, a Chakra message goes to the peer that PyTorch recorded or the user lists") {
  const ScratchFolder folder;
  const std::string yaml =
      trace("chakra", folder.path("t"), "groups: " + folder.write("groups.json", R"({"7": [1, 2, 3]})"));
  write_pipeline(folder, [](bool sends, int, int peer) {
    return part(2, "record_param_comms") +
           part(8, part(1, fmt::format(
                               "[[[9, 8, 0, 5, 4, 'cuda:0']], 3, ['7', 'pp'], {}, '{}', [], [], 1, 1, 3]",
                               peer, sends ? "send" : "recv")));
  });
  CHECK_THAT(seconds(yaml), near(2e-3));
  write_pipeline(folder, [](bool sends, int own, int peer) {
    return part(
        2, sends ? fmt::format("nccl:send {}->{}", own, peer) : fmt::format("nccl:recv {}<-{}", own, peer));
  });
  CHECK_THAT(seconds(yaml), near(2e-3));

  write_pipeline(folder, [](bool, int, int) { return ""; });
  CHECK_THROWS_WITH(run(yaml),
                    has("header rank,node,peer and a row such as 1,21,PEER") && has("under 'peers'"));
  const auto with_peers = [&](const std::string& last) {
    return seconds(yaml, {"jobs.0.trace.peers=" +
                          folder.write("peers.csv", "rank,node,peer\n1,21,2\n2,11,1\n2,21,3\n" + last)});
  };
  CHECK_THROWS_WITH(with_peers("3,11,4"), has("peers.csv:5") && has("from 0 to 3"));
  CHECK_THROWS_WITH(with_peers("3,11,2\n3,11,2"), has("peers.csv:6") && has("remove one"));
  CHECK_THAT(with_peers("3,11,2"), near(2e-3));
}

std::string goal_hosts(const std::string& host, const std::string& other_job = "") {
  return "fabric: {hosts: 2, host: {nic_speed: 400G, " + host + "}}\nnetwork: {transport: ideal}\njobs: [" +
         other_job + "{trace: {format: goal, path: " + fault_input("goal-nic/t.goal") + "}}]";
}

// Four NICs each send 100 MB at 50 GB/s.
TEST_CASE("a GOAL rank with several NICs is a host, and nic picks its GPU") {
  CHECK_THAT(run_fault("goal-nic")["time_s"].get<double>(), near(2e-3));
  CHECK_THAT(seconds(goal_hosts("gpus: 8, nics: 8")), near(2e-3));
  CHECK_THAT(seconds(goal_hosts("gpus: 8, nics: 4")), near(2e-3));
  CHECK_THAT(seconds(goal_hosts("gpus: 4, nics: 8")), near(1e-3));
  CHECK_THAT(seconds(goal_hosts("gpus: 4, nics: 4"), {"engine=packet", "network.transport=roce"}),
             near(2e-3, 0.03));

  // The sends on NIC 1 share it, and the reply on NIC 0 waits for them.
  const ScratchFolder folder;
  const std::string file = folder.write(
      "t.goal",
      "num_ranks 2\nrank 0 {\nsend 50000000b to 1 nic 1\nsend 50000000b to 1 nic 1\n"
      "send 50000000b to 1 tag 1\nrecv 50000000b from 1\n}\nrank 1 {\n"
      "a: recv 50000000b from 0 nic 1\nrecv 50000000b from 0 nic 1\nrecv 50000000b from 0 tag 1\n"
      "b: send 50000000b to 0\nb requires a\n}");
  CHECK_THAT(seconds(goal_hosts("gpus: 4, nics: 4"), {"jobs.0.trace.path=" + file, "jobs.0.trace.ranks=2"}),
             near(3e-3));
}

TEST_CASE("hosts that cannot run a GOAL trace's NICs say what to change") {
  const std::string four = goal_hosts("gpus: 4, nics: 4");
  const auto [setting, advice, mended] = GENERATE(table<std::string, std::string, std::string>(
      {{"jobs.0.placement.gpus_per_host=1", "takes 4 GPUs on each; remove",
        "jobs.0.placement.gpus_per_host=4"},
       {"fabric.host.nics=2", "set fabric.host.nics to 4", "fabric.host.nics=4"},
       {"fabric.hosts=1", "add 1 host to the fabric", "fabric.hosts=2"}}));
  CHECK_THROWS_WITH(run(four, {setting}), has(advice));
  CHECK_THAT(seconds(four, {setting, mended}), near(2e-3));

  CHECK_THROWS_WITH(run(goal_hosts("gpus: 6, nics: 3")), has("set fabric.host.nics to 6"));
  CHECK_THAT(seconds(goal_hosts("gpus: 6, nics: 6")), near(2e-3));

  const Result one_gpu = run(goal_hosts("gpus: 1, nics: 4"));
  CHECK_THAT(one_gpu.jobs[0].time.seconds(), near(2e-3));
  CHECK_THAT(one_gpu.warnings.at(0).text, has("Set fabric.host.gpus to 4"));
  CHECK(run(four).warnings.empty());
  CHECK_THROWS_WITH(run(four, {"mig=[{slices: {7g.80gb: 1}}]", "jobs.0.placement.slice=7g.80gb"}),
                    has("remove 'slice'"));
  const std::string after_another =
      goal_hosts("gpus: 4, nics: 4",
                 "{collective: {op: allreduce, size: 0, ranks: 2}, placement: {gpus_per_host: 1}}, ");
  CHECK_THROWS_WITH(run(after_another, {"fabric.hosts=3"}), has("add hosts to the fabric"));
  CHECK_THAT(run(after_another, {"fabric.hosts=4"}).jobs[1].time.seconds(), near(2e-3));
}

}  // namespace
}  // namespace closim::tests
