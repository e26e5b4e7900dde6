#include "support/cli.hpp"

#include <unistd.h>

#include "base/catalog.hpp"
#include "base/input_file.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

TEST_CASE("the tiny example gives the answers in its comments") {
  const auto time = [](const std::string& setting) {
    return cli_json({"run", "tiny", "--set", setting})["jobs"][0]["time_s"].get<double>();
  };
  CHECK_THAT(time("seed=1"), near(0.064));
  CHECK_THAT(time("fabric.levels.0.up=8"), near(0.030));
  CHECK_THAT(time("jobs.0.collective.op=allreduce"), near(0.060));
  CHECK(time("network.routing=ecmp") >= 0.064);
  CHECK_THAT(cli({"run", "tiny"}).out,
             has("800 Gb/s") && has("leaf-spine tier, which is oversubscribed 4:1"));
}

TEST_CASE("a result has the promised fields") {
  const nlohmann::json result =
      cli_json({"run", "-"}, "fabric: {gpus: 32}\njobs: [{training: {model: llama3-8b}}, " +
                                 collective("allreduce", "1MB") + "]");
  for (const char* field : {"/schema",
                            "/closim_version",
                            "/scenario/seed",
                            "/warnings",
                            "/fabric/gpus",
                            "/fabric/hosts",
                            "/fabric/racks",
                            "/fabric/tiers",
                            "/fabric/planes",
                            "/fabric/switches",
                            "/fabric/switches_per_tier/0",
                            "/fabric/cables",
                            "/fabric/cables_per_tier/0",
                            "/bisection/lower_gbps",
                            "/bisection/upper_gbps",
                            "/bisection/ratio",
                            "/bisection/effective_ratio",
                            "/routing/requested",
                            "/routing/used",
                            "/jobs/0/name",
                            "/jobs/0/ranks",
                            "/jobs/0/time_s",
                            "/jobs/0/uncontended_time_s",
                            "/jobs/0/step_time_s",
                            "/jobs/0/mfu",
                            "/jobs/1/algorithm",
                            "/jobs/1/algbw_gbyte_s",
                            "/jobs/1/busbw_gbyte_s",
                            "/congestion/tiers/0/tier",
                            "/congestion/tiers/0/bytes",
                            "/congestion/tiers/0/mean_utilization",
                            "/congestion/tiers/0/max_utilization",
                            "/congestion/hottest_links/0/utilization",
                            "/run/threads",
                            "/run/wall_s",
                            "/run/engine_s",
                            "/run/peak_rss_bytes",
                            "/run/events"}) {
    CAPTURE(field);
    CHECK(result.contains(nlohmann::json::json_pointer(field)));
  }
}

TEST_CASE("flows and links are written as CSV, and a file's paths are relative to it") {
  const ScratchFolder folder;
  folder.write("in/flows.csv", "src,dst,bytes\n0,1,1073741824\n");
  const std::string scenario =
      folder.write("in/s.yaml", simple("hosts: 2", "{name: 'a,b', traffic: {file: flows.csv}}"));
  REQUIRE(cli({"run", scenario, "--set", "network.routing=ecmp", "--flows", folder.path("f.csv"), "--links",
               folder.path("l.csv")})
              .status == 0);
  CHECK(
      folder.read("f.csv") ==
      "job,src,dst,bytes,start_s,finish_s,links\n\"a,b\",0,1,1073741824,0.000000000000,0.021474836480,0 3\n");
  CHECK_THAT(folder.read("l.csv"), has("link,from,to,gbps,bytes,utilization\n0,host0/"
                                       "nic0,leaf0,400,1073741824,1\n1,leaf0,host0/nic0,400,0,0\n"));
  CHECK(cli({"run", scenario, "--flows", folder.path("in/flows.csv")}).status == 2);
}

TEST_CASE("the report says why bus bandwidth is above line rate") {
  const std::string yaml =
      "fabric: {hosts: 2}\nnetwork: {transport: ideal}\njobs: [" + collective("alltoall", "1GiB") + "]";
  CHECK_THAT(cli({"run", "-"}, yaml).out, has("93.75 GB/s") && has("7 of a rank's 15 peers"));
}

TEST_CASE("the report says how much of the fabric a job uses") {
  CHECK_THAT(cli({"run", "-"}, simple("gpus: 128", collective("allreduce", "1MB", "ranks: 8"))).out,
             has("8 of 128"));
}

TEST_CASE("doubling a fabric at most about doubles the memory") {
  const auto memory = [](const std::string& gpus) {
    const nlohmann::json result =
        cli_json({"run", "-", "--threads", "1"},
                 "fabric: {gpus: " + gpus + "}\njobs: [{traffic: {pattern: permutation, size: 1MB}}]");
    CHECK(result["fabric"]["tiers"] == 3);
    return result["run"]["peak_rss_bytes"].get<double>();
  };
  CHECK(memory("131072") <= 2.2 * memory("65536"));
}

TEST_CASE("a run reports its progress") {
  std::vector<double> seen;
  Observer observer;
  observer.on_progress = [&](std::string_view stage, double done) {
    if (stage == "simulating") seen.push_back(done);
  };
  simulate(read(simple("hosts: 64", "{traffic: {pattern: poisson, size: 1MB}}")), observer);
  REQUIRE(seen.size() > 10);
  CHECK((std::ranges::is_sorted(seen) && seen.front() < 0.1 && seen.back() > 0.9));
}

TEST_CASE("an unwritable output fails before the simulation") {
  // This job would end with status 3 if it ran.
  const ProgramRun outcome =
      cli({"run", "tiny", "--set", "fabric.host.nic_speed=1Mbps", "--set", "fabric.switch.port_speed=1Mbps",
           "--set", "jobs.0.collective.size=100TB", "--flows", "/no/such/folder/flows.csv"});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, has("/no/such/folder"));
}

TEST_CASE("every example runs as an ordinary user, from a folder that is not writable") {
  const ScratchFolder folder;
  std::filesystem::permissions(folder.path(), std::filesystem::perms{0755});
  std::filesystem::copy_file(CLOSIM_PROGRAM, folder.path("closim"));
  for (const EmbeddedFile& example : examples()) {
    const Scenario scenario = read_scenario(open_example(example));
    std::vector<std::string> command = {"env", "--chdir=/", folder.path("closim"),
                                        scenario.tenants ? "tenants" : "run", std::string(example.name)};
    if (geteuid() == 0)
      command.insert(command.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
    // The benchmark runs the large ones whole.
    if (scenario.tenants)
      command.insert(command.end(), {"--set", "tenants.samples=2", "--set", "tenants.duration=1d"});
    if (const auto* const training = !scenario.tenants && scenario.jobs.at(0).trains()
                                         ? &spec_of<TrainingSpec>(*scenario.jobs[0].work)
                                         : nullptr;
        training != nullptr && training->ranks > 1000) {
      command.insert(command.end(),
                     {"--set", "jobs.0.training.dp=" + std::to_string(2 * training->ep), "--set",
                      "jobs.0.training.global_batch=" + std::to_string(64 * training->ep)});
    }
    const ProgramRun outcome = run_program(command);
    CAPTURE(example.name, outcome.err);
    CHECK(outcome.status == 0);
  }
}

TEST_CASE("size takes flags in place of a file") {
  const nlohmann::json fabric =
      cli_json({"size", "--racks", "64", "--switch", "qm9700", "--oversubscription", "1:1"})["fabric"];
  // NVIDIA's SuperPOD table for 2,048 GPUs.
  CHECK(fabric["switches_per_tier"] == nlohmann::json{64, 32});
  CHECK(fabric["cables_per_tier"] == nlohmann::json{2048, 2048});
}

TEST_CASE("bad input exits 2 with nothing on standard output") {
  const auto arguments =
      GENERATE(values<std::vector<std::string>>({{},
                                                 {"rnu", "tiny"},
                                                 {"run"},
                                                 {"run", "tinny"},
                                                 {"run", "missing.yaml"},
                                                 {"run", "-"},
                                                 {"size"},
                                                 {"catalog", "dgx"},
                                                 {"run", "tiny", "--threads", "0"},
                                                 {"run", "tiny", "--set", "seed"},
                                                 {"check", "tiny", "--set", "fabric.gpus=17"}}));
  const ProgramRun outcome = cli(arguments);
  CAPTURE(arguments, outcome.err);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(!outcome.err.empty());
}

TEST_CASE("check, catalog and schema print JSON") {
  CHECK(cli_json({"check", "tiny"})["valid"] == true);
  CHECK(cli_json({"catalog"})["switches"]["qm9700"]["ports"] == 64);
  CHECK(cli_json({"catalog", "DGX-H100"})["gpus"] == 8);
  CHECK(cli_json({"schema"})["properties"]["fabric"]["properties"].contains("oversubscription"));
}

TEST_CASE("the reference page of keys is current") {
  INFO("run: build/closim schema --markdown > docs/reference/keys.md");
  CHECK(cli({"schema", "--markdown"}).out == read_text_file(TEST_DATA "/../../docs/reference/keys.md", {}));
}

}  // namespace
}  // namespace closim::tests
