// The keys of `operations`, files of failures, and the commands that report goodput.
#include "base/input_file.hpp"
#include "base/parse_units.hpp"
#include "support/cli.hpp"
#include "support/goodput.hpp"
#include "support/reference.hpp"
#include "tools/validate/tables.hpp"

namespace closim::tests {
namespace {

using namespace validate;

const std::string sixteen_hosts = simple("hosts: 16", collective("allreduce", "1GB"));

TEST_CASE("times take minutes, hours, days and years") {
  CHECK(parse_duration("5min", {}).seconds() == 300);
  CHECK(parse_duration("1.5 Hours", {}).seconds() == 5400);
  CHECK(parse_duration("2500y", {}).seconds() == 2500 * 365 * day);
  CHECK(parse_duration("1e30y", {}) == Duration::never());
  CHECK(parse_time("2d", {}).seconds() == 2 * day);
  CHECK(parse_duration("5m", {}) == parse_duration("0:05:00", {}));
  CHECK_THROWS_WITH(parse_duration("5", {}), has("5min"));
  CHECK_THROWS_WITH(parse_duration("90", {}), has("90d"));
}

TEST_CASE("the public fault trace replays with its published counts") {
  require_reference("fault-traces");
  const Goodput found = goodput(simple("hosts: 400", collective("allreduce", "1MB")),
                                {"operations.failures=" + reference("fault-traces/infinitehbd.json")});
  CHECK(found.duration_s == 349 * day);
  CHECK(sum_of(found.failures) == 584);
  CHECK(found.failed_hosts == 231);
  CHECK(found.most_hosts_down == 35);
  CHECK_THAT(found.mean_hosts_down, near(9.3, 0.005));
  // 55 start at the same instant as the one before, and 2 on a host that is already down, of which 1 is among
  // the 55.
  CHECK(sum_of(found.interruptions) == 584 - 55 - 1);
}

TEST_CASE("a trace pairs each start with the next end of the same host and description") {
  const auto event = [](const std::string& days, const std::string& edge, const std::string& what) {
    return R"({"node_id": "a", "event_time": )" + days + R"(, "event_type": "fault_)" + edge +
           R"(", "fault_type": {"Desc": ")" + what + "\"}}";
  };
  const ScratchFolder folder;
  const std::string file =
      folder.write("trace.json", '[' + event("1", "start", "fan") + ',' + event("2", "start", "GPU") + ',' +
                                     event("3", "end", "fan") + ',' + event("4.5", "end", "GPU") + ']');
  const Goodput found = goodput(sixteen_hosts, {"operations={spares: 0, failures: " + file + "}"});
  CHECK(sum_of(found.failures) == 2);
  CHECK(sum_of(found.interruptions) == 1);
  CHECK_THAT(found.time.seconds[TimeUse::waiting], near(3.5 * day));
}

TEST_CASE("a wrong row of failures is refused with its line and its fix") {
  const auto [row, fix] = GENERATE(table<std::string, std::string>({{"1d,gpu,host1", "host, link"},
                                                                    {"1,host,host1", "1d"},
                                                                    {"1d,host,host16", "below 16"},
                                                                    {"1d,host,", "name what failed"},
                                                                    {"1d,switch,leaf9", "'leaf0'"},
                                                                    {"1d,link,leaf0", "16 cabled ports"},
                                                                    {"1d,link,999", "--links"},
                                                                    {"1d,host,host1,-1d", "negative"},
                                                                    {"1d,switch,leaf0,1d,3", "no 'port'"},
                                                                    {"never,host,1", "from the start"}}));
  CHECK_THROWS_WITH(replay(sixteen_hosts, row), has("failures.csv:2:") && has(fix));
}

TEST_CASE("a failed link that names a GPU is refused") {
  CHECK_THROWS_WITH(
      replay("fabric: {hosts: 2}\njobs: [" + collective("allreduce", "1GB") + "]", "1d,link,host0/gpu0"),
      has("failures.csv:2:") && has("name a switch or a NIC"));
}

TEST_CASE("wrong operations are refused with the key and the fix") {
  const auto [setting, fix] =
      GENERATE(table<std::string, std::string>({{"spares=0.02", "like 2%"},
                                                {"spares=100%", "fewer than the fabric's 16 hosts"},
                                                {"duration=never", "at most 1000y"},
                                                {"duration=0", "'duration' cannot be 0"},
                                                {"failures.host_mtbf=0", "'host_mtbf' cannot be 0"},
                                                {"checkpoint.interval=0", "'interval' cannot be 0"}}));
  CHECK_THROWS_WITH(
      check_scenario(read(sixteen_hosts, {"jobs.0.collective.ranks=16", "operations." + setting})), has(fix));
}

TEST_CASE("a job that states no size keeps it, and the spares are added") {
  const Result result =
      operate(simple("hosts: 100", collective("allreduce", "1MB")), {"operations.spares=7%"});
  CHECK(result.jobs[0].ranks == 100);
  CHECK(result.fabric.hosts == 107);
  CHECK(result.goodput.value().spare_hosts == 7U);
}

TEST_CASE("the default rates give about as many interruptions as Llama 3 had") {
  const std::vector<PublishedGoodput> rows = llama3_goodputs();
  CHECK_THAT(rows.at(0).predicted, near(419, 0.1));
  CHECK_THAT(rows.at(1).predicted, near(35, 0.2));
  CHECK(rows.at(2).predicted > 0.9);
}

TEST_CASE("reusing step times among like states moves goodput by under 0.5%") {
  const ReuseTrial trial = try_reuse(reuse_cases()[0], "12d");
  REQUIRE(trial.full.timed_states > 5 * trial.usual.timed_states);
  CHECK(trial.full.time.seconds[TimeUse::degraded] > hour);
  CHECK_THAT(trial.usual.ratio, near(trial.full.ratio, 0.005));
  CHECK_THAT(trial.fewest.ratio, near(trial.full.ratio, 0.005));
}

TEST_CASE("goodput's stored result runs again, and a sweep reports the same goodput") {
  const ScratchFolder folder;
  const std::string file =
      folder.write("s.yaml", simple("hosts: 16", "{training: {model: llama3-8b, zero: 3, sequence: 1024}}") +
                                 "operations: {failures: {host_mtbf: 2d}}");
  const nlohmann::json first = cli_json({"goodput", file});
  CHECK(cli_json({"goodput", folder.write("result.json", first.dump())})["goodput"] == first["goodput"]);
  const nlohmann::json sweep =
      cli_json({"sweep", file, "--vary", "operations.restart=auto,1h", "--out", folder.path("out")});
  CHECK(sweep["summary"][0]["goodput"] == first["goodput"]["ratio"]);
  CHECK(sweep["summary"][0]["on_frontier"] == true);
  CHECK(sweep["summary"][1]["on_frontier"] == false);
  CHECK_THAT(read_text_file(folder.path("out/results.csv"), {}), has("goodput.lost.rework_s"));
}

}  // namespace
}  // namespace closim::tests
