// Traces, logs and model configs as their tools write them. The inputs are in data/faults.
#include <fmt/format.h>

#include "base/parse_units.hpp"
#include "support/cli.hpp"
#include "support/goodput.hpp"
#include "support/imports.hpp"

namespace closim::tests {
namespace {

TEST_CASE("an unequal all-to-all takes as long as its largest senders, whichever rank is the small one") {
  const ScratchFolder folder;
  const int small = GENERATE(0, 3);
  for (int rank = 0; rank < 4; ++rank)
    std::filesystem::copy_file(
        fault_input(fmt::format("chakra-uneven-alltoall/t.{}.et", rank == small ? 0 : 1)),
        folder.path(fmt::format("rank_{}.et", rank)));
  const Recording got =
      record(fault_input("chakra-uneven-alltoall/s.yaml"), {"jobs.0.trace.path=" + folder.path()});
  CHECK_THAT(got.result.jobs[0].time.seconds(), near(0.75e9 / line_rate, 0.002));
  for (const Recording::Flow& flow : got.flows)
    CHECK(flow.bytes == (static_cast<int>(flow.source) == small ? 1'000'000 : 250'000'000));
}

TEST_CASE("ranks that a trace counts and has no files for repeat the others") {
  const Result result = run(fault_input("chakra-some-ranks-only/s.yaml"));
  CHECK_THAT(result.jobs[0].time.seconds(), near(2 * 7.0 / 8 * 1e9 / line_rate));
  CHECK(result.warnings.has("trace-ranks-repeated"));
  CHECK_THAT(seconds(fault_input("chakra-some-ranks-only/s.yaml"), {"jobs.0.trace.ranks=4"}), near(0.03));
}

TEST_CASE("nccl-tests' JSON gives its ranks and times") {
  const nlohmann::json json = cli_json({"collective", fault_input("nccl-json/s.yaml"), "allreduce",
                                        "--compare", fault_input("nccl-json/out.json")});
  CHECK(json["ranks"] == 16);
  CHECK(json["hosts"] == 2);
  CHECK_THAT(json["rows"][0]["measured_time_s"].get<double>(), near(35.62e-6, 1e-6));
  CHECK_THAT(json["rows"][1]["measured_time_s"].get<double>(), near(5782.19e-6, 1e-6));
}

TEST_CASE("a log of another GPU gets a warning and no fit") {
  const std::string folder = fault_input("nccl-log-of-another-gpu/");
  const auto compared = [&](const std::string& flag) {
    return cli({"collective", folder + "s.yaml", "allreduce", "--compare", folder + "a100.log", flag});
  };
  CHECK_THAT(compared("--json").err, has("A100") && has("h100"));
  CHECK(compared("--fit").status == 2);
  CHECK(compared("--set=fabric.host=dgx-a100").err.empty());
}

TEST_CASE("Slurm's events, dates and hosts with no GPUs are replayed") {
  const std::string scenario = fault_input("failures-slurm-events/s.yaml");
  const auto ratio = [&](const std::string& path) {
    return goodput(scenario, {"operations.failures=" + path}).ratio;
  };
  const ScratchFolder folder;
  const double one_day_down = 1 - (day + 10 * minute) / (30 * day);
  for (const std::string& path :
       {fault_input("failures-slurm-events/events.txt"), fault_input("failures-slurm-events/both.csv"),
        folder.write("dates.csv",
                     "at,kind,part,lasts\n2026-03-01,host,login1,30m\n2026-03-02T01:00:00+01:00,host,GPU[2]."
                     "example.org,1-00:00:00\n")})
    CHECK_THAT(ratio(path), near(one_day_down, 0.001));
  CHECK(ratio(fault_input("failures-slurm-events/login.csv")) == 1);
  CHECK(parse_duration("30m", {}).seconds() == 1800);
  CHECK_THROWS_WITH(ratio(folder.write("mixed.csv", "at,kind,part\n2026-03-01,host,gpu1\n2d,host,gpu2\n")),
                    has("mixed.csv:3:"));
}

TEST_CASE("an unknown family's experts have three matrices, and the guess is named") {
  const auto model_of = [](const Scenario& scenario) {
    return spec_of<TrainingSpec>(*scenario.jobs[0].work).model;
  };
  const Scenario scenario = read(fault_input("hf-unknown-family-ungated/s.yaml"));
  CHECK_THAT(model_of(scenario).parameters(), near(888e6, 0.002));
  CHECK_THAT(scenario.warnings.texts().at(0), has("guesses three matrices"));
  const ScratchFolder folder;
  const std::string nested =
      folder.write("config.json",
                   R"({"thinker_config": {"text_config": {"model_type": "llama", "num_hidden_layers": 3}}})");
  CHECK(model_of(read("fabric: {gpus: 8}\njobs: [{training: {model: " + nested + "}}]")).layers == 3);
}

TEST_CASE("a warning says nothing twice, and one switch needs none about its routing") {
  const ScratchFolder folder;
  const std::string config = folder.write(
      "config.json",
      R"({"model_type": "qwen3", "num_hidden_layers": 3, "layer_types": ["odd", "odd", "odd"]})");
  const std::string warning =
      read("fabric: {gpus: 8}\njobs: [{training: {model: " + config + "}}]").warnings.texts().at(0);
  REQUIRE(warning.find("'odd'") != std::string::npos);
  CHECK(warning.find("'odd'") == warning.rfind("'odd'"));
  CHECK(size("fabric: {gpus: 16, switch: qm9700}\nnetwork: {routing: ftree}").warnings.empty());
}

TEST_CASE("a blank name is the default, and hints point the right way") {
  CHECK(read("name:\nfabric: {gpus: 8}\njobs:\n- name:\n  collective: {op: allreduce, size: 1MB}")
            .jobs[0]
            .name == "job0");
  CHECK_THROWS_WITH(read("fabric: {gpus: 72, host: gb200}"), has("gb200-nvl72"));
  CHECK_THROWS_WITH(read("fabric: {gpus: 8}\njobs: [{training: {model: llama3-8b, vp: 2}}]"),
                    has("virtual_stages"));
  const std::string job =
      "fabric: {gpus: 8, host: dgx-b200}\njobs: [{training: {model: llama3-8b, precision: ";
  CHECK(seconds(job + "mxfp8}}]") == seconds(job + "fp8}}]"));
}

}  // namespace
}  // namespace closim::tests
