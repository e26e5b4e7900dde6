#include <map>
#include <nlohmann/json.hpp>

#include "base/catalog.hpp"
#include "sim/analysis/result_json.hpp"
#include "support/catch.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

TEST_CASE("an error gives the line, the column and the fix") {
  const auto [yaml, place, fix] = GENERATE(table<std::string, std::string, std::string>({
      {"fabric:\n  gpus: 16\n  oversubscripton: 3", "test.yaml:3:3", "oversubscription"},
      {"fabric:\n  gpus: 16\n  host: dgx-h10", "test.yaml:3:9", "dgx-h100"},
      {"fabric: {gpus: 16}\nnetwork: {routing: emcp}", "test.yaml:2:20", "ecmp"},
      {"fabric: {gpus: 16, gpus: 8}", "test.yaml:1:20", "gpus"},
      {"fabric: {gpus: 16, racks: 2}", "test.yaml:1:20", "keep one"},
      {"fabric: {gpus: 0}", "test.yaml:1:16", "from 1"},
      {"fabric: {gpus: 16}\nnetwork: {transport: infiniband, mtu: 9000}", "test.yaml:2:39", "4096"},
      {"version: 2\nnovel: 1", "test.yaml:1:10", "upgrade"},
      {"fabric: {gpus: 16, oversubscription: 181}", "test.yaml:1:38", "3:1"},
      {"fabric: {gpus: 16, routing: spray}", "test.yaml:1:20", "to make network.routing"},
      {"fabric: {gpus: 16}\noversubscription: 3", "test.yaml:2:1", "to make fabric.oversubscription"},
      {"fabric: {gpus: 16, seed: 3}", "test.yaml:1:20", "to the top level"},
      {"fabric: {gpus: 16, host: {}}", "test.yaml:1:26", "closim catalog hosts"},
      {"fabric: {gpus: 16}\ntenants: {max_slowdown: 2%}", "test.yaml:2:25", "write 1.05 for 5% more"},
  }));
  CHECK_THROWS_WITH(read(yaml), has(place + ": ") && has(fix));
}

TEST_CASE("defaults follow the switch, and the default switch follows the transport") {
  const NetworkSpec ethernet = read("fabric: {gpus: 16}").network;
  CHECK(
      (ethernet.transport == TransportKind::roce && ethernet.routing.name == "ecmp" && ethernet.mtu == 9000));
  const NetworkSpec infiniband = read("fabric: {gpus: 16, switch: qm9700}").network;
  CHECK((infiniband.transport == TransportKind::infiniband && infiniband.routing.name == "ar_updn" &&
         infiniband.mtu == 4096));
  CHECK(read("fabric: {gpus: 16}\nnetwork: {transport: infiniband}").fabric.hardware.protocol ==
        Protocol::infiniband);
}

TEST_CASE("an override reaches into lists and catalog names, and replaces keys that exclude it") {
  const Scenario scenario =
      read("llama3-405b-131k", {"jobs.0.training.dp=1", "fabric.racks=4", "fabric.host.nic_speed=200G"});
  CHECK(scenario.jobs[0].ranks() == 128);
  CHECK(scenario.fabric.hosts == 16);
  CHECK(scenario.fabric.host.gpus == 8);
  CHECK(scenario.fabric.host.nic_speed.gbps() == 200);
  CHECK(read("tiny", {"jobs.0.training.model=llama3-8b"}).jobs[0].kind->name == "training");
  CHECK_THROWS_WITH(read("tiny", {"jobs.3.name=x"}), has("--set"));
}

TEST_CASE("every example is valid, and reads back the same with its defaults filled in") {
  REQUIRE(examples().size() >= 4);
  for (const EmbeddedFile& example : examples()) {
    CAPTURE(example.name);
    const Scenario scenario = read_scenario(open_example(example));
    CHECK_NOTHROW(check_scenario(scenario));
    const std::string echo = json_of(scenario.document).dump();
    CHECK(json_of(read(echo).document).dump() == echo);
  }
}

TEST_CASE("the scenario in a result runs again to the same result") {
  Json first =
      json_of(run("fabric: {gpus: 100, switch: qm8700, host: dgx-a100}\n"
                  "jobs: [{training: {model: llama3-8b, tp: 4, pp: 2}, placement: random},"
                  " {name: '007', traffic: {pattern: poisson, size: 1MiB, spread: 3}, start: 1.5ms}]"));
  Json second = json_of(run(first["scenario"].dump()));
  first.erase("run");
  second.erase("run");
  CHECK(first.dump() == second.dump());
}

TEST_CASE("every catalog entry has a source and can be used") {
  const std::map<std::string, std::string> keys = {{"gpus", "fabric.host.gpu="},
                                                   {"hosts", "fabric.host="},
                                                   {"cables", "fabric.cables.copper="},
                                                   {"switches", "fabric.switch="},
                                                   {"nics", "fabric.host.nic="},
                                                   {"optics", "fabric.switch.optics="},
                                                   {"models", "jobs.0.training.model="},
                                                   {"software", "jobs.0.training.software="},
                                                   {"serving", "jobs.0.inference.framework="}};
  for (const Value& kind : catalog().children) {
    for (const Value& entry : kind.children) {
      CAPTURE(entry.key);
      CHECK(entry.find("source") != nullptr);
      const Settings settings = {kind.key == "switches" || kind.key == "nics"
                                     ? "fabric.host={gpus: 8, nics: 8, nic_speed: 1G}"
                                     : "seed=1",
                                 keys.at(kind.key) + entry.key};
      const std::string job = kind.key == "serving"
                                  ? "inference: {model: llama3-8b, decode: {gpus: 8}, requests: {input: 64, "
                                    "output: 8, concurrency: 2, count: 4}}"
                                  : "training: {model: llama3-8b, tp: 4}";
      CHECK(seconds("fabric: {gpus: 16, host: dgx-h100, switch: sn5600}\njobs: [{" + job + "}]", settings) >
            0);
    }
  }
}

}  // namespace
}  // namespace closim::tests
