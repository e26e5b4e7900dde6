#include <fmt/core.h>

#include <cmath>

#include "support/cli.hpp"
#include "support/imports.hpp"
#include "support/packets.hpp"
#include "support/property.hpp"
#include "tools/process/process.hpp"
#include "topology/routing/routing.hpp"

namespace closim::tests {
namespace {

TEST_CASE("packets reach the goodput that their headers leave") {
  const auto [transport, mtu, goodput] =
      GENERATE(table<std::string, int, double>({{"infiniband", 4096, 397.5},
                                                {"infiniband", 2048, 395.0},
                                                {"roce", 9000, 392.1},
                                                {"roce", 1500, 370.3},
                                                {"ultra_ethernet", 9000, 400.0 * 4096 / 4222},
                                                {"ultra_ethernet", 1500, 400.0 * 1412 / 1538},
                                                {"tcp", 1500, 379.7},
                                                {"tcp", 9000, 396.5}}));
  const std::string network = fmt::format(
      "transport: {}, mtu: {}, message_cost: 0, tcp: {{packet_cost: 0, copy_rate: 1000G}}", transport, mtu);
  CHECK_THAT(4 / seconds(packets("hosts: 2", incast("500MB"), network)), near(goodput, 0.005));
}

TEST_CASE("one TCP stream gets what ESnet measured, on both engines, and keeps a core busy at each end") {
  const auto [mtu, gbps] = GENERATE(table<int, double>({{1500, 10}, {9000, 25}}));
  const Result flow =
      run(packets("hosts: 2", incast("100MB"), fmt::format("transport: tcp, mtu: {}", mtu)), {"engine=both"});
  CHECK_THAT(0.8 / flow.jobs[0].time.seconds(), near(gbps, 0.01));
  CHECK_THAT(0.8 / flow.packet->jobs[0].time.seconds(), near(gbps, 0.01));
  CHECK_THAT(*flow.congestion->tcp_cores_per_host, near(1, 0.01));
}

TEST_CASE("a window W on a round trip of 20 ms gives W / 20 ms") {
  const std::string network =
      GENERATE("transport: roce, window: 1MiB", "transport: tcp, tcp: {socket_buffer: 1MiB}");
  const Result flow = run(packets("hosts: 2, link_latency: 5ms", incast("500MiB"), network), {"engine=both"});
  CHECK_THAT(flow.jobs[0].time.seconds(), near(500 * 0.020, 0.02));
  CHECK_THAT(flow.packet->jobs[0].time.seconds(), near(500 * 0.020, 0.02));
}

TEST_CASE("PFC drops nothing in a 1,000-to-1 incast, and keeps the last link full") {
  const Result result = run(packets("hosts: 1001", incast("1MB")));
  CHECK(report(result).drops == 0);
  CHECK(report(result).pause_frames > 0);
  CHECK_THAT(result.jobs[0].time.seconds(), near(1000 * (1e6 + 245 * 82) / line_rate, 0.01));
}

TEST_CASE("too little PFC headroom is reported before the run") {
  std::vector<std::string> order;
  Observer observer;
  observer.on_notice = [&](const Warning& notice) { order.push_back(notice.text); };
  observer.on_flow = [&](const FlowRecord&) { order.emplace_back(); };
  const Result result = simulate(
      read(packets("hosts: 9", incast("5MB"), "packet: {headroom: 1000, pause_above: 100kB}")), observer);
  CHECK_THAT(order.at(0), has("headroom"));
  CHECK(report(result).drops > 0);
}

TEST_CASE("pauses spread to a victim, and DCQCN spares it if marking comes first") {
  const ScratchFolder folder;
  const double fair =
      victim_finish(record(victim_case(folder, ""), {"engine=flow", "network.sharing=max_min"}));
  const Recording paused = record(victim_case(folder, ""));
  CHECK(victim_finish(paused) > 1.5 * fair);
  const CongestionTree& tree = paused.result.congestion->trees.at(0);
  CHECK((tree.to == "host0/nic0" && tree.victim_count == 1 && tree.victims.at(0).source == 7));

  const Recording marked =
      record(victim_case(folder, "congestion_control: dcqcn, ecn_min: 100kB, ecn_max: 800kB"));
  CHECK(report(marked.result).ecn_marks > 0);
  CHECK(report(marked.result).pause_frames < report(paused.result).pause_frames / 10);
  CHECK(victim_finish(marked) < 0.75 * victim_finish(paused));

  const Recording late =
      record(victim_case(folder, "congestion_control: dcqcn, ecn_min: 30MB, ecn_max: 31MB"));
  CHECK(report(late.result).pause_frames == report(paused.result).pause_frames);
}

TEST_CASE("flows start at line rate, so a large incast needs PFC even with DCQCN") {
  const Result result =
      run(packets("hosts: 120", incast("1MB"), "packet: {buffer: 32MB, congestion_control: dcqcn}"));
  CHECK((report(result).ecn_marks > 0 && report(result).pause_frames > 0 && report(result).drops == 0));
}

TEST_CASE("two DCQCN flows converge to equal shares") {
  const ScratchFolder folder;
  const std::string preset = GENERATE("dcqcn", "dcqcn-paper");
  // The second flow joins a link that the first has to itself. Two runs time the first one's last 100 MB.
  const auto first_finish = [&](const std::string& size) {
    const std::string file =
        folder.write("f.csv", "src,dst,bytes,start_s\n1,0," + size + ",0\n2,0,1GB,0.01\n");
    const Recording got = record(packets("hosts: 3", "{traffic: {file: " + file + "}}",
                                         "packet: {congestion_control: " + preset + "}"),
                                 {"fabric.host.nic_speed=40G"});
    return got.flows[0].finish;
  };
  CHECK_THAT(100e6 / (first_finish("800MB") - first_finish("700MB")), near(5e9 * 4096 / 4178 / 2, 0.1));
}

// The peer's times are means over three seeds of its marking. Its links are 1% faster than their name.
TEST_CASE("DCQCN's incast, victim and permutation take as long as in ns3-datacenter") {
  const ScratchFolder folder;
  const auto flows = [&](int first, int last, const std::string& more) {
    std::string csv = "src,dst,bytes\n" + more;
    for (int source = first; source <= last; ++source) csv += fmt::format("{},0,20MB\n", source);
    return "jobs.0.traffic={file: " + folder.write("f.csv", csv) + "}";
  };
  CHECK_THAT(seconds("peers/ns3-dcqcn", {flows(8, 31, ""), "fabric.levels.0.up=8"}), near(0.04310, 0.05));
  const Recording got = record("peers/ns3-dcqcn", {flows(1, 11, "12,16,20MB\n")});
  CHECK_THAT(std::ranges::find(got.flows, 12U, &Recording::Flow::source)->finish, near(0.004298, 0.25));
  CHECK_THAT(report(run("peers/ns3-dcqcn")).completion_times.at(0).seconds, near(0.01604, 0.05));
}

TEST_CASE("under loss every byte still arrives, once") {
  const std::string network = GENERATE(
      "packet: {flow_control: none, queue_limit: 100kB, recovery: go-back-n}",
      "packet: {flow_control: none, queue_limit: 100kB, recovery: selective}",
      "transport: tcp, tcp: {packet_cost: 0, copy_rate: 1000G}, packet: {queue_limit: 100kB, timeout: 1ms}");
  const Recording got =
      record(packets("hosts: 9", incast("3MB"), "packet_payload: 4000, packet_header: 50, " + network));
  const PacketReport& counted = report(got.result);
  CHECK(got.flows.size() == 8);
  CHECK(counted.drops > 0);
  // What the senders sent is what reached the last link plus what the switch dropped.
  double sent = 0;
  double delivered = 0;
  for (const LinkLoad& link : got.links) {
    if (link.to == "leaf0" && link.from != "host0/nic0") sent += link.bytes;
    if (link.to == "host0/nic0") delivered += link.bytes;
  }
  CHECK(sent == 4050.0 * static_cast<double>(8 * 750 + counted.retransmissions));
  CHECK(delivered == sent - 4050.0 * static_cast<double>(counted.drops));
  CHECK(delivered >= 8 * 750 * 4050);
}

TEST_CASE("a credit loop deadlocks and is printed, and updn or dfsssp avoids it") {
  const ScratchFolder folder;
  const FabricText ring = ring_of(5, 1);
  const std::string yaml = imported(folder.write("ring.txt", ring.text())) +
                           "engine: packet\njobs: [{traffic: {pattern: shift, distance: 2, size: 20MB}}]";
  const std::string control = GENERATE("credits", "pfc");
  const ProgramRun outcome = cli({"run", "-", "--set", "network.packet.flow_control=" + control, "--set",
                                  "network.packet.pause_above=30kB"},
                                 yaml);
  CHECK(outcome.status == 3);
  for (int i = 0; i < 5; ++i)
    CHECK_THAT(outcome.err, has("deadlocked") && has(fmt::format("switch{} port", i)));
  CHECK(run(yaml,
            {"network.routing=updn", "network.subnet_manager.roots=" + folder.write("roots", ring.guid(0))})
            .run.flows == 5);
  CHECK(run(yaml, {"network.routing=dfsssp", "network.packet.flow_control=" + control,
                   "network.packet.pause_above=30kB"})
            .run.flows == 5);
}

TEST_CASE("packet results do not depend on the number of threads") {
  const std::string yaml =
      "engine: packet\nfabric: {gpus: 384, switch: {ports: 32, port_speed: 400G}}\nnetwork: {packet: "
      "{congestion_control: dcqcn, ecn_min: 20kB, pause_above: 50kB}}\n"
      "jobs: [{collective: {op: allreduce, size: 4MB, ranks: 128}, placement: random}, {traffic: {pattern: "
      "poisson, size: 200kB}}]\n"
      "faults: [{random_links: 2%, at: 20us, speed: 50%}]";
  const std::string serial = result_on(1, yaml);
  for (const std::uint32_t threads : {2U, 3U, 8U}) CHECK(result_on(threads, yaml) == serial);
}

TEST_CASE("packets on a failed link are sent again once routes have moved") {
  const std::string yaml =
      packets("hosts: 2, levels: [{down: 1, up: 2}, {down: 2}]", incast("50MB"),
              "routing: spray, window: 1MB, reroute_delay: 5ms, packet: {timeout: 100us}");
  const Result result = run(yaml + "faults: [{switch: spine0, at: 500us}]");
  CHECK(report(result).drops > 0);
  CHECK(result.jobs[0].time > *result.jobs[0].healthy_time);
  CHECK(result.jobs[0].time.seconds() < 0.005 + 0.0016 + 2 * result.jobs[0].healthy_time->seconds());
  CHECK_THROWS_WITH(run(yaml + "faults: [{switch: leaf1, at: 500us}]"), has("cut in two"));
}

TEST_CASE(
    "a queue pair with no route tries again after one timeout, and then after twice as long each time") {
  const auto [repair, first_retry_after_it] =
      GENERATE(table<std::string, double>({{"20us", 0.001}, {"2ms", 0.003}, {"5ms", 0.007}}));
  const std::string yaml = packets("hosts: 2", "{traffic: {pattern: shift, size: 1000}, start: 10us}",
                                   "reroute_delay: 0, packet: {timeout: 1ms}");
  CHECK_THAT(seconds(yaml + "faults: [{link: 0, at: 1us, until: " + repair + "}]"),
             near(first_retry_after_it, 0.01));
}

TEST_CASE(
    "a read pays for its request and a write for its acknowledgment, and a NIC starts only so many "
    "messages") {
  const std::string yaml = packets("hosts: 2, link_latency: 10us", incast("64"), "message_cost: 20us");
  // Two cables and a switch, there and back.
  const double round_trip = 20e-6 + 2 * (20e-6 + 875e-9);
  for (const std::string verb : {"write", "send"})
    CHECK_THAT(seconds(yaml, {"network.packet.verb=" + verb}), near(round_trip, 0.001));
  CHECK(std::abs(seconds(yaml, {"network.packet.verb=read"}) - round_trip - 5e-6) <= 5e-6);
  CHECK_THAT(seconds(packets("hosts: 101", collective("alltoall", "101", "protocol: none"),
                             "packet: {message_rate: 100k}")),
             near(99e-5, 0.01));
}

TEST_CASE("uncongested, the two engines agree within 3%") {
  const std::string job = GENERATE(
      as<std::string>(), "{collective: {op: allreduce, size: 256MB}}",
      "{collective: {op: broadcast, size: 512MB}}", "{collective: {op: alltoall, size: 64MB}}",
      "{training: {model: {layers: 4, hidden: 2048, heads: 16, vocab: 1000}, tp: 2, pp: 2, sequence: 2048}}");
  const Result flow =
      run("engine: both\nfabric: {hosts: 4, host: {gpus: 2, nics: 2, nic_speed: 400G}, switch: "
          "qm9700}\nnetwork: {routing: minhop}\njobs: [" +
          job + "]");
  CHECK_THAT(flow.packet->jobs[0].time.seconds(), near(flow.jobs[0].time.seconds(), 0.03));
}

TEST_CASE("every operation ends on every routing, transport and verb") {
  check_property(60, [] {
    const Names routings = routing_names();
    const std::array<const char*, 3> transports = {"infiniband", "roce", "tcp"};
    const std::array<const char*, 3> verbs = {"write", "send", "read"};
    const std::uint32_t transport = draw(0, 2);
    const std::string yaml = fmt::format(
        "engine: both\nfabric: {{hosts: {}, host: {{gpus: {}, nics: 2, nic_speed: 400G}}, switch: {{ports: "
        "8, port_speed: 400G}}}}\n"
        "network: {{routing: {}, transport: {}, queue_pairs: {}, packet: {{verb: {}}}}}\njobs: [{}]",
        draw(1, 12), 1U << draw(0, 2), routings[draw(0, size32(routings) - 1)], transports.at(transport),
        draw(1, 3), verbs.at(draw(0, transport == 2 ? 1 : 2)),
        collective(std::string(collective_op_names()[draw(0, 6)]),
                   std::to_string(draw(0, 1) * draw(0, 2'000'000))));
    const Result flow = run(yaml);
    EXPECT(report(*flow.packet).drops == 0 || transport == 2);
    EXPECT(flow.packet->congestion->tiers[0].bytes >= 0.999 * flow.congestion->tiers[0].bytes);
    EXPECT(flow.packet->congestion->tiers[0].max_utilization <= 1);
  });
}

TEST_CASE("the packet engine refuses transport ideal, and warns before a run of hours") {
  CHECK_THROWS_WITH(read("tiny", {"engine=packet"}), has("use roce"));
  Observer observer;
  observer.on_notice = [](const Warning& notice) { throw std::runtime_error(notice.text); };
  CHECK_THROWS_WITH(simulate(read(packets("hosts: 64", collective("allreduce", "1TB"))), observer),
                    has("hours") && has("--engine flow"));
}

TEST_CASE("a forwarding loop on the way back stops a packet run") {
  const ScratchFolder folder;
  const std::string yaml =
      simple("hosts: 2, levels: [{down: 1, up: 1}, {down: 2}]",
             "{traffic: {file: " + folder.write("t.csv", "src,dst,bytes\n0,1,1000") + "}}");
  // The first leaf sends its own host's packets up to the spine, which sends them back.
  std::string tables = tables_of(yaml, {"network.routing=minhop"});
  tables.replace(tables.find(" 001 # Channel"), 4, " 002");
  CHECK_THROWS_AS(run(yaml, {"engine=packet", "network={transport: infiniband, routing: file}",
                             "network.subnet_manager.tables=" + folder.write("tables", tables)}),
                  StuckError);
}

}  // namespace
}  // namespace closim::tests
