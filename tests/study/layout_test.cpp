#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/cli.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

struct SmallSpace {
  std::string yaml;
  std::vector<std::pair<std::string, std::vector<std::string>>> values;
};

// The least step time of the combinations that are valid and fit.
double fastest_of_grid(const SmallSpace& space, const Settings& so_far = {}) {
  double fastest = std::numeric_limits<double>::infinity();
  if (so_far.size() == space.values.size()) {
    try {
      const Result result = run(space.yaml, so_far);
      const bool whole = result.jobs[0].ranks == result.fabric.gpus;
      return whole && !result.warnings.has("gpu-memory") ? result.jobs[0].training.value().step_time_s
                                                         : fastest;
    } catch (const InputError&) {
      return fastest;
    }
  }
  const auto& [key, values] = space.values[so_far.size()];
  for (const std::string& value : values) {
    Settings settings = so_far;
    settings.push_back(fmt::format("jobs.0.training.{}={}", key, value));
    fastest = std::min(fastest, fastest_of_grid(space, settings));
  }
  return fastest;
}

TEST_CASE("layout finds the fastest layout of a full grid, and its flags give the same time") {
  const SmallSpace space = GENERATE(
      SmallSpace{"fabric: {gpus: 64, host: dgx-h100, switch: sn5600}\ndiagnose: false\njobs: [{training: "
                 "{model: llama3-70b, global_batch: 32, sequence: 4096, cp: 1, zero: 1, schedule: 1f1b, "
                 "rank_order: tp-cp-ep-pp-dp}}]",
                 {{"tp", {"2", "4", "8"}},
                  {"pp", {"1", "2", "4", "8"}},
                  {"virtual_stages", {"1", "2"}},
                  {"micro_batch", {"1", "2"}},
                  {"recompute", {"none", "full"}}}},
      SmallSpace{"fabric: {gpus: 64, host: dgx-h100, switch: {ports: 16, port_speed: 400G}, "
                 "oversubscription: 3, rails: 1}\ndiagnose: false\n"
                 "jobs: [{placement: random, training: {model: llama3-8b, global_batch: 64, virtual_stages: "
                 "1, micro_batch: 1, recompute: none, schedule: 1f1b}}]",
                 {{"tp", {"1", "2"}},
                  {"cp", {"1", "2"}},
                  {"pp", {"1", "2", "4"}},
                  {"zero", {"1", "2"}},
                  {"rank_order", {"tp-cp-ep-pp-dp", "tp-cp-ep-dp-pp"}}}},
      SmallSpace{
          "fabric: {gpus: 32, host: dgx-h100, switch: qm9700}\ndiagnose: false\n"
          "jobs: [{training: {model: qwen3-30b, global_batch: 64, sequence: 4096, cp: 1, expert_tp: 1, "
          "zero: 1, virtual_stages: 1, micro_batch: 1, recompute: none, rank_order: tp-cp-ep-pp-dp}}]",
          {{"tp", {"1", "2"}},
           {"pp", {"2", "4"}},
           {"ep", {"2", "4", "8"}},
           {"schedule", {"1f1b", "zero_bubble", "dualpipe"}},
           {"expert_overlap", {"false", "true"}}}});
  std::vector<std::string> command = {"layout", "-"};
  for (const auto& [key, values] : space.values)
    command.insert(command.end(), {"--vary", fmt::format("{}={}", key, fmt::join(values, ","))});
  const nlohmann::json found = cli_json(command, space.yaml);
  CHECK(found["chosen"]["step_time_s"] == fastest_of_grid(space));
  CHECK(found["counts"]["left"] == 0);
  for (const nlohmann::json& layout : found["layouts"]) {
    CHECK(run(space.yaml, layout["set"].get<Settings>()).jobs[0].training.value().step_time_s ==
          layout["step_time_s"]);
    CHECK(layout["lower_bound_s"].get<double>() <= layout["step_time_s"].get<double>() * (1 + 1e-7));
  }
}

// With tp 4 and pp 1, each GPU holds a quarter of 70 billion parameters and their gradients, at 6 bytes each:
// 106 GB of an H100's 80 GiB.
const std::string too_large =
    "fabric: {gpus: 4096, host: dgx-h100, switch: sn5600}\nnetwork: {routing: spray}\ndiagnose: false\njobs: "
    "[{training: {model: llama3-70b, tp: 4, pp: 1, global_batch: 1024}}]";

TEST_CASE("a sweep never calls a layout the best that does not fit in memory") {
  const ScratchFolder folder;
  const std::vector<std::string> sweep = {"sweep",           "-", "--vary", "jobs.0.training.pp=1,4", "--out",
                                          folder.path("out")};
  const nlohmann::json points = cli_json(sweep, too_large)["summary"];
  REQUIRE(points[0]["mean_s"] < points[1]["mean_s"]);
  CHECK(points[0].contains("cannot_run"));
  CHECK(points[0]["on_frontier"] == false);
  CHECK(points[1]["on_frontier"] == true);
  CHECK_THAT(cli(sweep, too_large).out, has("The fastest is 4 pipeline stages"));
}

TEST_CASE("no search calls a layout the best that does not fit in memory") {
  const nlohmann::json found = cli_json(
      {"layout", "-", "--vary", "pp=1,4", "--vary", "zero=1", "--vary", "cp=1", "--vary", "recompute=none"},
      too_large);
  CHECK(found["given"]["fits"] == false);
  CHECK(found["chosen"]["pp"] == 4);
  const ProgramRun design = cli({"design", "-", "--planes", "1", "--oversubscription", "1"}, too_large);
  CHECK(design.status == 1);
  CHECK_THAT(design.out, has("No design can run"));
  const ProgramRun none =
      cli({"layout", "-", "--set", "jobs.0.training.zero=1", "--set", "jobs.0.training.model=llama3-405b"},
          too_large);
  CHECK(none.status == 1);
  CHECK_THAT(none.out, has("No layout fits"));
}

TEST_CASE("layout keeps what the job states, and writes a scenario that runs") {
  const ScratchFolder folder;
  const std::string yaml =
      "fabric: {gpus: 32, host: dgx-h100}\njobs: [{training: {model: llama3-8b, tp: 4, global_batch: 32}}]";
  const nlohmann::json found = cli_json({"layout", "-", "-o", folder.path("best.yaml")}, yaml);
  for (const nlohmann::json& layout : found["layouts"]) CHECK(layout["tp"] == 4);
  CHECK(cli_json({"run", folder.path("best.yaml")})["jobs"][0]["step_time_s"] ==
        found["chosen"]["step_time_s"]);
  CHECK(cli_json({"layout", "-", "--free", "tp"}, yaml)["chosen"]["step_time_s"] <
        found["chosen"]["step_time_s"]);
  CHECK_THAT(cli({"layout", "-", "--free", "tpp"}, yaml).err, has("did you mean"));
  CHECK_THAT(cli({"layout", "-"}, simple("gpus: 4", collective("allreduce", "1MB"))).err,
             has("only training has a layout"));
}

}  // namespace
}  // namespace closim::tests
