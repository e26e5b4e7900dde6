#include "base/parallel.hpp"
#include "sim/analysis/result_json.hpp"
#include "support/tenants.hpp"

namespace closim::tests {
namespace {

TEST_CASE("a slowed job holds its GPUs longer, and the next one waits for that") {
  const Tenancy found =
      replay_jobs(thin_cluster(8), "submit_s,run_s,gpus\n0,1000,8\n0,1000,4\n").tenants.value();
  CHECK(found.every_moment);
  CHECK_THAT(found.figures.wait.max_s, near(4000, 1e-3));
  CHECK_THAT(found.gpu_seconds, near(8 * 4000 + 4 * 1000, 1e-3));
  CHECK_THAT(found.figures.slowdown.p50, near(4, 1e-3));
  CHECK_THAT(found.figures.slowdown.mean, near((32'000 * 4 + 4000) / 36'000.0, 1e-3));
  CHECK_THAT(found.figures.slowdown.within_limit, near(1.0 / 9, 1e-3));
  CHECK(found.worst->cause == "capacity");
  CHECK(found.worst->job == "line 2");
}

TEST_CASE("the worst tenant's cause is found, and its moment runs as a scenario") {
  // When two short jobs have ended, two hosts under each leaf are free. A job of 4 then has two on each
  // uplink.
  const double slowdown = 2;
  const Result result =
      replay_jobs(thin_cluster(8), "submit_s,run_s,gpus\n0,10,2\n0,900,2\n0,10,2\n0,900,2\n20,100,4\n");
  CHECK(result.tenants->worst->cause == "placement");
  CHECK(result.tenants->worst->leaves == 2);
  CHECK(result.tenants->worst->fewest_leaves == 1);
  CHECK_THAT(result.tenants->worst->slowdown, near(slowdown, 1e-3));
  const Result again = run(json_of(result)["tenants"]["worst"]["scenario"].dump());
  CHECK(again.worst_job()->name == result.tenants->worst->job);
  CHECK_THAT(again.worst_job()->slowdown, near(slowdown, 1e-3));
}

// Training jobs with steps of unlike lengths, on a 2:1 fabric.
const std::string contended = R"(
fabric: {gpus: 128, rails: 1, levels: [{down: 16, up: 8}, {down: 8}]}
tenants:
  duration: 120d
  load: 60%
  mix:
    - {gpus: 32, lasts: 4h, training: {model: llama3-8b, tp: 2, pp: 2, sequence: 2048}}
    - {gpus: 24, lasts: 2h, training: {model: llama3-8b, sequence: 4096}}
    - {gpus: 8, lasts: 1h, share: 15%}
)";

TEST_CASE("sampling moves the mean slowdown by under 1%, and the 95th percentile by under 3%") {
  const Tenancy all = tenancy(contended, {"tenants.samples=1M"});
  const Tenancy sampled = tenancy(contended, {"tenants.samples=600"});
  REQUIRE(all.every_moment);
  REQUIRE(4 * sampled.figures.samples < all.figures.samples);
  REQUIRE(all.figures.slowdown.p95 > 1.2);
  CHECK(all.figures.slowdown.mean_error == 0);
  CHECK(sampled.figures.slowdown.mean_error > 0);
  CHECK_THAT(sampled.figures.slowdown.mean, near(all.figures.slowdown.mean, 0.01));
  CHECK_THAT(sampled.figures.slowdown.p95, near(all.figures.slowdown.p95, 0.03));
  CHECK_THAT(sampled.figures.occupancy, near(all.figures.occupancy, 0.01));
}

TEST_CASE("tenants give the same result on any number of threads, and again from the stored result") {
  const Settings settings = {"tenants.samples=40", "tenants.duration=5d", "tenants.scheduler=random"};
  std::array<Json, 2> results;
  for (const std::uint32_t threads : {1U, 12U})
    with_threads(threads, [&] { results.at(threads / 12) = json_of(share(contended, settings)); });
  CHECK(results[0]["tenants"].dump() == results[1]["tenants"].dump());
  CHECK(cli_json({"tenants", "-"}, results[0].dump())["tenants"]["slowdown"].dump() ==
        nlohmann::json(results[0]["tenants"]["slowdown"]).dump());
}

TEST_CASE("a stretched job stands for that many runs, and a background one runs until the others end") {
  const std::string training = "training: {model: llama3-8b, tp: 1, pp: 2, dp: 2, sequence: 512}";
  const Result once = run(simple("hosts: 4", "{" + training + "}"));
  const Result eight = run(simple("hosts: 4", "{stretch: 8, " + training + "}"));
  CHECK_THAT(eight.jobs[0].time / once.jobs[0].time, near(8, 1e-3));
  CHECK_THAT(eight.jobs[0].training->step_time_s, near(once.jobs[0].training->step_time_s, 1e-3));
  CHECK_THAT(eight.jobs[0].training->compute_s, near(once.jobs[0].training->compute_s));

  // Each has one host under each leaf, and so half of the uplinks.
  CHECK_THAT(
      seconds(simple(
          "hosts: 4, levels: [{down: 2, up: 1}, {down: 2}]",
          "{traffic: {pattern: shift, size: 500MB}, placement: {hosts: 'host[0,2]'}}, {background: true, "
          "collective: {op: alltoall, size: 100MB}, placement: {hosts: 'host[1,3]'}}")),
      near(0.02, 0.01));
}

TEST_CASE("a sweep, a design and a comparison judge a fabric by its tenants") {
  const ScratchFolder folder;
  folder.write("s.yaml", R"(
fabric: {hosts: 64, host: {gpus: 1, nics: 1, nic_speed: 400G}, switch: {base: sn5600, ports: 16, port_speed: 400G}}
network: {transport: ideal, routing: spray}
tenants: {duration: 1d, load: 20%, samples: 16, scheduler: random, mix: [{gpus: 32, lasts: 1h, traffic: {pattern: shift, size: 1GB}}]}
sweep: {options: {Full: {fabric.oversubscription: 1}, "Thin, cheap": {fabric: {oversubscription: 7}}}}
)");
  const auto answer = [&](const std::string& words) {
    const ProgramRun ran = shell_in(folder, R"("$0" )" + words);
    INFO(ran.err);
    REQUIRE(ran.status == 0);
    return ran.out;
  };
  CHECK_THAT(answer("sweep s.yaml --out out"),
             has("The cheapest that keeps 95% of the GPU time within 5% of full speed is Full."));
  CHECK_THAT(folder.read("out/results.csv"), has("tenants.slowdown.p95") && has("\n\"Thin, cheap\",ok"));
  CHECK_THAT(answer("sweep s.yaml --out loose --set tenants.max_slowdown=20 --seeds 2"),
             has(" is Thin, cheap."));
  CHECK(shell_in(folder, R"("$0" sweep s.yaml --out out --set sweep.options.Full.seed=2)").status == 2);

  const auto design =
      nlohmann::json::parse(answer("design s.yaml --json --html d.html --tiers 2 --oversubscription 1,7"));
  CHECK(design["chosen"]["oversubscription_per_tier"][0] == 1);
  CHECK(design["chosen"]["slowdown"] <= 1.05);
  CHECK(design["designs"][0]["status"] == "too_slow");

  answer("tenants s.yaml --set fabric.oversubscription=7 --json -o worst.yaml --html t.html > thin.json");
  CHECK(nlohmann::json::parse(answer("compare thin.json s.yaml --json"))["chosen"] == 1);
  CHECK(nlohmann::json::parse(answer("run worst.yaml --json"))["worst_job"] ==
        nlohmann::json::parse(folder.read("thin.json"))["worst_job"]);
}

TEST_CASE("keys of tenants that cannot be meant are refused") {
  const auto [setting, error] = GENERATE(table<std::string, std::string>({
      {"tenants.mix.0.lasts=0", "write 'lasts: 3h'"},
      {"tenants.mix.0.traffic.ranks=9", "raise 'gpus'"},
      {"tenants.mix.0.segment=3", "divides the job"},
      {"tenants.mix=[]", "the mix is empty"},
      {"tenants.duration=never", "such as 30d"},
      {"tenants.mix.0.lasts=1ms", "jobs would arrive"},
      {"tenants.mix.0.traffic.sise=1", "did you mean 'size'"},
  }));
  CHECK_THROWS_WITH(share(thin_cluster(8), {setting}), has(error));
  CHECK_THROWS_WITH(simulate(read(thin_cluster(8))), has("closim tenants"));
}

}  // namespace

}  // namespace closim::tests
