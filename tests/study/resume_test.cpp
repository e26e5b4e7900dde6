// Every study resumes from its folder, and divides over shards and Slurm.
#include <filesystem>

#include "support/cli.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

constexpr std::string_view scattered = R"(fabric: {gpus: 512, oversubscription: 3}
jobs: [{training: {model: llama3-70b, tp: 8, pp: 4}, placement: random}]
)";

// Without the timings, which a comparison has for each of its results.
nlohmann::json answer_in(const ProgramRun& run) {
  INFO(run.err);
  REQUIRE(run.status == 0);
  nlohmann::json json = nlohmann::json::parse(run.out);
  json.erase("run");
  if (json.contains("results")) {
    for (nlohmann::json& result : json["results"]) result.erase("run");
  }
  return json;
}

std::map<std::filesystem::path, std::filesystem::file_time_type> entries_of(const std::string& study) {
  std::map<std::filesystem::path, std::filesystem::file_time_type> entries;
  for (const auto& entry : std::filesystem::directory_iterator(study + "/points")) {
    if (entry.path().extension() == ".json") entries[entry.path()] = entry.last_write_time();
  }
  return entries;
}

TEST_CASE("a design and a layout that are killed, or run on Slurm, give the answers of an unbroken run") {
  const std::string command = GENERATE("design s.yaml", "layout s.yaml --free all --simulations 24");
  const ScratchFolder folder;
  folder.write("s.yaml", scattered);
  const std::string closim = R"("$0" )" + command + " --json ";
  const nlohmann::json unbroken = answer_in(shell_in(folder, closim));

  const ProgramRun killed = shell_in(folder, closim +
                                                 "--threads 1 --out kept >/dev/null & "
                                                 "until [ $(ls kept/points/*.json 2>/dev/null | wc -l) -ge 2 "
                                                 "] || ! kill -0 $!; do :; done; kill -9 $!; wait $!");
  REQUIRE(killed.status == 128 + 9);
  const auto before = entries_of(folder.path("kept"));
  CHECK(answer_in(shell_in(folder, closim + "--out kept")) == unbroken);
  const auto after = entries_of(folder.path("kept"));
  CHECK(after.size() > before.size());
  CHECK(std::ranges::includes(after, before));

  const ScratchFolder cluster;
  const ProgramRun on_slurm = shell_in(
      folder,
      fmt::format(TEST_DATA
                  "/../support/with-slurm '{}' {} --slurm --shards 3 --sbatch='-p work' --out divided",
                  cluster.path(), closim));
  INFO(cluster.read("controller.log") << cluster.read("node.log"));
  CHECK(answer_in(on_slurm) == unbroken);
  CHECK_THAT(folder.read("divided/logs/shard-3.log"), has("shard is done") || has("The "));
}

TEST_CASE("shards do most of a study's simulations, and the run after them gives the whole answer") {
  const std::string command = GENERATE(
      "design s.yaml --planes auto --rails 1",
      "design s.yaml --layout --free pp --simulations 2 --planes auto --rails 1 --tiers auto "
      "--oversubscription 1,3 --objective cost_per_token --set operations.duration=6h --set fabric.gpus=256 "
      "--set jobs.0.training.model=llama3-8b",
      "layout s.yaml --free all --simulations 24", "compare s.yaml t.yaml tiny", "run s.yaml --what-if");
  INFO(command);
  const ScratchFolder folder;
  folder.write("s.yaml", scattered);
  folder.write("t.yaml", std::string(scattered) + "network: {routing: spray}");
  const std::string closim = R"("$0" )" + command + " --json ";
  const nlohmann::json unbroken = answer_in(shell_in(folder, closim + "--out whole"));
  CHECK(answer_in(shell_in(folder, closim + "--out divided --shard 1/2"))["points_left"] > 0);
  answer_in(shell_in(folder, closim + "--out divided --shard 2/2"));
  const std::size_t by_shards = entries_of(folder.path("divided")).size();
  CHECK(answer_in(shell_in(folder, closim + "--out divided")) == unbroken);
  CHECK(2 * (entries_of(folder.path("divided")).size() - by_shards) <
        entries_of(folder.path("whole")).size());
}

TEST_CASE("a study's folder is not used for another scenario, or after an input has changed") {
  const ScratchFolder folder;
  folder.write("m.csv", "src,dst,bytes\n0,1,50000000\n");
  folder.write("s.yaml", simple("hosts: 2", "{traffic: {file: m.csv}}"));
  const auto first_time = [&] {
    return answer_in(shell_in(
        folder, R"("$0" compare s.yaml tiny --out kept --json)"))["results"][0]["jobs"][0]["time_s"]
        .get<double>();
  };
  CHECK_THAT(first_time(), near(1e-3));
  folder.write("m.csv", "src,dst,bytes\n0,1,100000000\n");
  CHECK_THAT(first_time(), near(2e-3));
  CHECK_THAT(shell_in(folder, R"("$0" compare s.yaml tiny --out kept --set seed=2)").err,
             has("another scenario"));
  CHECK_THAT(shell_in(folder, R"("$0" design s.yaml --out kept)").err, has("not a design's"));
}

}  // namespace

}  // namespace closim::tests
