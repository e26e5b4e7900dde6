// Studies that judge by the limits of requests, and inference as a tenant.
#include "support/inference.hpp"

namespace closim::tests {
namespace {

// Eight prompts of 32 GB end at once, under one leaf. At a ratio of r, their caches take 0.64 r seconds to
// cross its uplinks.
const std::string handing_over = R"(
fabric: {hosts: 16, host: {base: dgx-h200, gpus: 1, nics: 1}, switch: {base: sn5600, ports: 16, port_speed: 400G}, levels: [{down: 8, up: 8}, {down: 16}]}
network: {transport: ideal, routing: spray}
jobs:
- inference:
    model: {layers: 8, hidden: 8192, heads: 64, ffn: 0, vocab: 10}
    layerwise: false
    prefill: {workers: 8, gpus: 1}
    decode: {workers: 8, gpus: 1}
    requests: {input: 122070, output: 2, cached: 100%, concurrency: 8, count: 8}
    limits: {ttft: 2s}
)";

TEST_CASE("sweep and compare choose the cheapest fabric that keeps the requests within their limits") {
  const ScratchFolder folder;
  const std::string file = folder.write("s.yaml", handing_over);
  const ProgramRun sweep =
      shell_in(folder, R"("$0" sweep s.yaml --vary fabric.levels.0.up=8,4,2 --quiet | tr '\n' ' ')");
  CHECK_THAT(sweep.out, has("The cheapest that keeps 99.0% of the requests within 2 s to the first token is "
                            "4 uplinks for each leaf"));
  std::vector<std::string> words = {"compare"};
  for (const int up : {2, 8, 4}) {
    const nlohmann::json result = cli_json({"run", file, fmt::format("--set=fabric.levels.0.up={}", up)});
    CHECK_THAT(result["jobs"][0]["kv_transfer"]["p99_s"].get<double>(), near(0.64 * 8 / up, 1e-3));
    CHECK(result["jobs"][0]["within_limits"] == (up > 2 ? 1 : 0));
    words.push_back(folder.write(fmt::format("up{}.json", up), result.dump()));
  }
  CHECK(cli_json(words)["chosen"] == 2);
}

TEST_CASE("design stops at the cheapest fabric that keeps the requests within their limits") {
  const ScratchFolder folder;
  const std::string file = folder.write(
      "s.yaml",
      handing_over + "design: {tiers: 2, oversubscription: [1, 3, 7], rails: 1, planes: 1, routing: spray}");
  const nlohmann::json found =
      cli_json({"design", file, "--set=fabric.hosts=32",
                "--set=fabric.levels=", "--set=jobs.0.inference.prefill.workers=16",
                "--set=jobs.0.inference.decode.workers=16", "--set=jobs.0.inference.requests.concurrency=16",
                "--set=jobs.0.inference.requests.count=16"});
  REQUIRE(found["chosen"].is_object());
  CHECK(found["chosen"]["service"]["within_limits"] == 1);
  int cheaper = 0;
  for (const nlohmann::json& design : found["designs"]) {
    if (design["cost_usd"] >= found["chosen"]["cost_usd"]) continue;
    ++cheaper;
    CHECK(design["service"]["within_limits"] < 0.99);
  }
  CHECK(cheaper > 0);
}

TEST_CASE("an inference tenant's slowdown is that of its requests") {
  const ScratchFolder folder;
  const std::string scenario =
      handing_over.substr(0, handing_over.find("jobs:")) +
      "tenants:\n  duration: 1d\n  load: 50%\n  mix:\n  - gpus: 16\n    lasts: 1h\n    inference:\n";
  std::string keys;
  for (const std::string_view line :
       split(std::string_view(handing_over).substr(handing_over.find("    model")), '\n'))
    keys += fmt::format("  {}\n", line);
  const std::string thin = "--set=fabric.levels.0.up=2";
  const double alone = cli_json({"run", folder.write("run.yaml", handing_over), thin})["jobs"][0]["slowdown"];
  CHECK(alone > 2);
  CHECK_THAT(
      cli_json({"tenants", folder.write("s.yaml", scenario + keys), thin})["tenants"]["slowdown"]["p95"]
          .get<double>(),
      near(alone, 0.01));
}

}  // namespace

}  // namespace closim::tests
