// Goodput rests on no seed's luck, and spares do not shrink a job.
#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/goodput.hpp"
#include "support/imports.hpp"
#include "support/scenarios.hpp"
#include "tools/report/result_report.hpp"

namespace closim::tests {
namespace {

TEST_CASE("the checkpoint interval for a log of foreign hosts is the same on every seed") {
  const ScratchFolder folder;
  const std::string file = fault_input("goodput-log-never-checkpoints/a.yaml");
  const std::string foreign =
      "operations.failures=" + folder.write("log.csv", "at,kind,part\n1d,host,gpu-node-7\n");
  const Goodput first = goodput(file, {foreign});
  // One failure in 5 days strikes 4 of the 16 hosts every 20 days.
  CHECK_THAT(first.jobs[0].checkpoint_interval_s,
             near(std::sqrt(2 * first.jobs[0].checkpoint_stall_s * 20 * day), 0.01));
  for (const int seed : {1, 2, 3, 4}) {
    const std::string reseeded = fmt::format("seed={}", seed);
    CHECK(goodput(file, {foreign, reseeded}).jobs[0].checkpoint_interval_s ==
          first.jobs[0].checkpoint_interval_s);
    CHECK(goodput(file, {reseeded}).ratio > 0.997);
  }
}

TEST_CASE("a log's host is known with or without its domain") {
  const std::string file = fault_input("goodput-log-never-checkpoints/a.yaml");
  const Result result = operate(file);
  CHECK_FALSE(result.warnings.has("foreign-hosts"));
  CHECK(
      result.goodput.value().ratio ==
      goodput(file, {"operations.failures=" + fault_input("goodput-log-never-checkpoints/short.csv")}).ratio);
}

TEST_CASE("spares are added beside the job, and billed") {
  const std::string file = fault_input("spares-shrink-job/a.yaml");
  const Result result = operate(file, {"operations.duration=2d"});
  CHECK(result.jobs[0].ranks == 1024);
  // 2% of 128 hosts rounds up to 3.
  CHECK(result.fabric.hosts == 131);
  CHECK(result.economics.gpus_usd == 131 * 8 * 40'000);
  CHECK(read("deepseek-v3-2k", {"operations.spares=2%"}).jobs[0].ranks() == 2048);
}

TEST_CASE("a fabric that was sized with its spares stays as it is") {
  const Scenario scenario = read(fault_input("spares-shrink-job/a.yaml"),
                                 {"fabric.gpus=1048", "operations.spares=1", "jobs.0.training.dp=32"});
  CHECK(scenario.fabric.hosts == 131);
  CHECK(read(fault_input("spares-shrink-job/a.yaml"), {"fabric.gpus=1056", "operations.spares=4"})
            .jobs[0]
            .ranks() == 1024);
}

TEST_CASE("where the fabric cannot grow, the report starts with the idle GPUs") {
  const std::string full =
      "fabric: {hosts: 8, rails: 1, levels: [{down: 16, up: 16}, {down: 4}]}\noperations: {spares: 1, "
      "duration: 2d}\n"
      "jobs: [{training: {model: llama3-8b, tp: 8, pp: 4}}]";
  CHECK_THAT(terminal_report(operate(full)).substr(0, 100), has("32 of the 64 GPUs stand idle"));
  CHECK_THROWS_WITH(read(full, {"jobs.0.training.pp=1", "jobs.0.training.global_batch=64"}),
                    has("spare host"));
}

TEST_CASE("a job whose stated size leaves a full fabric no spares is refused") {
  CHECK_THROWS_WITH(check_scenario(read(simple("hosts: 8, levels: [{down: 4, up: 4}, {down: 2}]",
                                               collective("allreduce", "1MB", "ranks: 8")),
                                        {"operations.spares=1"})),
                    has("the jobs leave 0 idle"));
}

TEST_CASE("goodput comes with a range for other failure rates") {
  // With no checkpoint to write and no work to redo, each failure costs a restart.
  const Goodput found =
      goodput(simple("hosts: 16", collective("allreduce", "1MB")),
              {"operations={duration: 10y, restart: 1h, checkpoint: {interval: 1s, stall: 0}, failures: "
               "{host_mtbf: 160h, link_mtbf: never, switch_mtbf: never, flap_mtbf: never}}"});
  CHECK_THAT(found.ratio, near(std::exp(-0.1), 0.005));
  CHECK_THAT(found.range.value().first, near(std::exp(-0.2), 0.005));
  CHECK_THAT(found.range.value().second, near(std::exp(-0.05), 0.005));
}

}  // namespace
}  // namespace closim::tests
