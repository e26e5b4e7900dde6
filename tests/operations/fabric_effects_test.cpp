// What the topology and the transport make of each failure. Every answer is worked out by hand.
#include "support/catch.hpp"
#include "support/goodput.hpp"

namespace closim::tests {
namespace {

// Each NIC sends 1 GB at 800 Gb/s to the next host, which takes 10 ms.
std::string shift_on(const std::string& fabric,
                     const std::string& host = "ports_per_nic: 1, nic_speed: 800G") {
  return "fabric: {host: {gpus: 1, nics: 1, " + host + "}, " + fabric +
         "}\nnetwork: {transport: ideal, routing: spray}\njobs: [{traffic: {pattern: shift, size: 1GB, "
         "ranks: 8}}]";
}

const std::string split_nic = "ports_per_nic: 8, nic_speed: 100G";
const std::string one_plane = shift_on("hosts: 8");
const std::string planes_of_eight = shift_on("hosts: 8, planes: 8", split_nic);

struct Cost {
  explicit Cost(const Result& result)
      : interruptions(sum_of(result.goodput.value().interruptions)),
        seconds(result.goodput.value().time.seconds),
        by_part(result.goodput.value().time.lost_s) {}

  double interruptions;
  PerTimeUse seconds;
  PerPartKind by_part;
};

TEST_CASE("the same failures stop a job on one plane, and only slow it on eight") {
  // A leaf is down for a day from 24.5 h, and later a host's first link for 12 hours from 96 h.
  const auto failures = [](const std::string& leaf) {
    return "24.5h,switch," + leaf + ",1d\n96h,link,host2/nic0,12h,1\n";
  };
  const Cost one(replay(one_plane, failures("leaf0")));
  CHECK(one.interruptions == 2);
  CHECK(one.seconds[TimeUse::degraded] == 0);
  CHECK_THAT(one.seconds[TimeUse::waiting], near(36 * hour));
  CHECK_THAT(one.seconds[TimeUse::restart], near(10 * minute));
  // Training resumes at 48:35, so its last checkpoint before 96:00 is at 95:35.
  CHECK_THAT(one.seconds[TimeUse::rework], near((30 + 25) * minute));
  CHECK_THAT(one.by_part[PartKind::network_switch], near(day + 35 * minute));

  const Cost eight(replay(planes_of_eight, failures("plane0/leaf0")));
  CHECK(eight.interruptions == 0);
  CHECK_THAT(eight.seconds[TimeUse::degraded], near(36 * hour / 8, 1e-6));
  CHECK_THAT(eight.seconds[TimeUse::useful], near(10 * day - 36 * hour / 8, 1e-6));
  CHECK_THAT(eight.by_part[PartKind::link], near(12 * hour / 8, 1e-6));
}

TEST_CASE("planes are offered as a remedy where links stop the job") {
  const Goodput found = replay(one_plane, "1d,link,host2/nic0,1d\n", {}).goodput.value();
  const auto planes = std::ranges::find(found.remedies, "planes", &GoodputRemedy::name);
  REQUIRE(planes != found.remedies.end());
  CHECK_THAT(planes->ratio, near(1));
}

TEST_CASE("a dead spine moves traffic, and the last one stops the job") {
  // All traffic crosses the two spines.
  const std::string yaml = shift_on("hosts: 8, levels: [{down: 4, up: 4}, {down: 4}]");
  const Settings across = {"jobs.0.traffic.distance=4"};
  const Cost half(replay(yaml, "1d,switch,spine0,1d\n", across));
  CHECK(half.interruptions == 0);
  CHECK_THAT(half.seconds[TimeUse::degraded], near(day / 2, 1e-6));

  const Cost both(replay(yaml, "1d,switch,spine0,1d\n1.5d,switch,spine1,1d\n", across));
  CHECK(both.interruptions == 1);
  CHECK_THAT(both.seconds[TimeUse::waiting], near(day / 2));
  // A job within one leaf needs no spine.
  CHECK_THAT(replay(yaml, "1d,switch,spine0,1d\n1d,switch,spine1,1d\n", {"jobs.0.traffic.ranks=4"})
                 .goodput.value()
                 .ratio,
             near(1));
}

TEST_CASE("a job on NVLink alone needs no network") {
  const std::string yaml = "fabric: {gpus: 16}\njobs: [{collective: {op: allreduce, size: 1GB, ranks: 8}}]";
  CHECK_THAT(replay(yaml, "1d,link,host0/nic0,1d\n").goodput.value().ratio, near(1));
  CHECK(Cost(replay(yaml, "1d,link,host0/nic0,1d\n", {"jobs.0.collective.ranks=16"})).interruptions == 1);
}

TEST_CASE("a transceiver takes all its lanes with it") {
  // The NIC's one module carries its links to all eight planes.
  const std::string yaml = shift_on("hosts: 8, planes: 8, switch: tomahawk5", split_nic);
  CHECK(Cost(replay(yaml, "1d,link,host2/nic0,1d,3\n")).interruptions == 0);
  const Cost module(replay(yaml, "1d,transceiver,host2/nic0,1d,3\n"));
  CHECK(module.interruptions == 1);
  CHECK_THAT(module.by_part[PartKind::transceiver], near(day + 5 * minute));
  // A leaf's module carries one plane of eight hosts.
  CHECK_THAT(Cost(replay(yaml, "1d,transceiver,plane5/leaf0,1d,1\n")).seconds[TimeUse::degraded],
             near(day / 8, 1e-6));
}

TEST_CASE("a flap stops a job only if it outlasts the transport's retries") {
  const auto flap = [](const std::string& lasts, const std::string& transport,
                       const std::string& yaml = one_plane) {
    return Cost(replay(yaml, "1d,flap,host2/nic0," + lasts + ",1\n", {"network.transport=" + transport}));
  };
  CHECK(flap("29s", "roce").interruptions == 0);
  CHECK_THAT(flap("29s", "roce").seconds[TimeUse::degraded], near(29));
  CHECK(flap("31s", "roce").interruptions == 1);
  CHECK(flap("31s", "tcp").interruptions == 0);
  CHECK(flap("11min", "tcp").interruptions == 1);
  CHECK_THAT(flap("80s", "ideal", planes_of_eight).seconds[TimeUse::degraded], near(10, 1e-6));
}

TEST_CASE("flows that are pinned to a path wait for new routes") {
  const std::string yaml = shift_on("hosts: 8, levels: [{down: 4, up: 4}, {down: 4}]");
  const auto cost = [&](const std::string& delay) {
    return Cost(replay(yaml, "1d,switch,spine0,1d\n3d,switch,spine1,1d\n",
                       {"network.routing=ecmp", "network.reroute_delay=" + delay, "jobs.0.traffic.ranks=5"}));
  };
  // One flow crosses in each direction, so no state is slower, and one or both spines carry a flow.
  const double stalled = cost("2s").seconds[TimeUse::degraded];
  CHECK_THAT(stalled, near(2) || near(4));
  CHECK(cost("40s").interruptions == std::round(stalled / 2));
}

TEST_CASE("a spare under another leaf changes the step time, and with none left the job waits") {
  // The job fills leaf 0, and leaves have one uplink of a quarter of a NIC's speed.
  const std::string yaml = shift_on("hosts: 10, levels: [{down: 8, up: 1, speed: 200G}, {down: 2}]");
  const Settings one_spare = {"operations.spares=1"};
  const Cost moved(replay(yaml, "1d,host,host3,1d\n", one_spare));
  CHECK(moved.seconds[TimeUse::waiting] == 0);
  CHECK_THAT(moved.seconds[TimeUse::degraded], near(0.75 * (9 * day - 5 * minute), 1e-6));

  // At the next restart, host 3 takes its ranks back, which frees the spare for an hour's outage.
  CHECK(Cost(replay(yaml, "1d,host,host3,1d\n3d,host,host4,1h\n", one_spare)).seconds[TimeUse::waiting] == 0);
  const Cost returned(replay(yaml, "1d,host,host3,1d\n3d,host,host8,1d\n", one_spare));
  CHECK(returned.interruptions == 2);
  // The 55 minutes before the second failure are rework, and not degraded.
  CHECK_THAT(returned.seconds[TimeUse::degraded], near(0.75 * (2 * day - hour), 1e-6));

  CHECK_THAT(
      Cost(replay(yaml, "1d,host,host3,1d\n1.25d,host,host4,1d\n", one_spare)).seconds[TimeUse::waiting],
      near(0.75 * day));
  CHECK_THAT(
      Cost(replay(yaml, "0.5d,host,host8,1d\n1d,host,host3,1d\n", one_spare)).seconds[TimeUse::waiting],
      near(0.5 * day));
}

TEST_CASE("a dead tray takes its own rack's spare GPUs first, and then its rack's ranks move together") {
  const std::string yaml =
      "fabric: {racks: 3, host: gb300-nvl72}\n"
      "jobs: [{collective: {op: alltoall, size: 1GB, ranks: 64}, placement: {gpus_per_domain: 64}}]";
  const std::string two_trays = "1d,host,host3,2d\n1d,host,host9,2d\n";
  const Cost own(replay(yaml, two_trays, {"operations.spares=18"}));
  CHECK(own.interruptions == 1);
  CHECK_THAT(own.seconds[TimeUse::useful], near(10 * day - 5 * minute));

  const std::string third = two_trays + "2d,host,host5,2d\n";
  CHECK_THAT(Cost(replay(yaml, third)).seconds[TimeUse::waiting], near(day));
  const Cost other_rack(replay(yaml, third, {"operations.spares=18"}));
  CHECK(other_rack.seconds[TimeUse::waiting] + other_rack.seconds[TimeUse::degraded] == 0);
  // One spare tray elsewhere keeps the job going, over the fabric.
  const Cost straddling(replay(yaml, third, {"operations.spares=1"}));
  CHECK(straddling.seconds[TimeUse::waiting] == 0);
  CHECK(straddling.seconds[TimeUse::degraded] > 4 * day);
}

TEST_CASE("a tensor-parallel group moves to another rack whole") {
  const std::string yaml =
      "fabric: {racks: 2, host: gb300-nvl72}\njobs: [{training: {model: llama3-8b, tp: 8, dp: 9}}]";
  CHECK_THAT(Cost(replay(yaml, "1d,host,host3,1d\n", {"operations.spares=1"})).seconds[TimeUse::waiting],
             near(day));
  CHECK(Cost(replay(yaml, "1d,host,host3,1d\n", {"operations.spares=2"})).seconds[TimeUse::waiting] == 0);
}

TEST_CASE("a failure stops only the job on its host, and jobs count by their GPUs") {
  const Goodput found = replay(simple("hosts: 8", collective("allreduce", "1GB", "ranks: 2") + ", " +
                                                      collective("allreduce", "1GB", "ranks: 6")),
                               "1d,host,0,1d\n")
                            .goodput.value();
  const double lost = (day + 5 * minute) / (10 * day);
  CHECK_THAT(found.jobs.at(0).ratio, near(1 - lost));
  CHECK_THAT(found.jobs.at(1).ratio, near(1));
  CHECK_THAT(found.ratio, near(1 - lost / 4));
}

}  // namespace
}  // namespace closim::tests
