// Checkpoints and restarts under failures that come at a rate.
#include <fmt/core.h>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/parallel.hpp"
#include "sim/analysis/result_json.hpp"
#include "support/catch.hpp"
#include "support/goodput.hpp"
#include "support/property.hpp"
#include "support/random_scenarios.hpp"

namespace closim::tests {
namespace {

// Its 16 hosts fail once an hour in all.
const std::string hourly =
    simple("hosts: 16", "{training: {model: llama3-8b, sequence: 1024}}") +
    "operations: {duration: 1y, restart: 5min, checkpoint: {interval: 10min, stall: 30s}, "
    "failures: {host_mtbf: 16h, link_mtbf: never, switch_mtbf: never, flap_mtbf: never}}\n";

const std::string large_model =
    "fabric: {gpus: 128}\njobs: [{training: {model: llama3-8b, tp: 8, pp: 16}}]\noperations: {duration: 1d}";

// Daly 2006, for Poisson failures that also strike checkpoints and restarts.
double daly_ratio(double interval, double stall, double restart, double mtbf) {
  return interval / (mtbf * std::exp(restart / mtbf) * std::expm1((interval + stall) / mtbf));
}

TEST_CASE("goodput under Poisson failures tends to Daly's closed form") {
  const Result result = operate(hourly);
  const Goodput& found = result.goodput.value();
  CHECK_THAT(found.ratio, near(0.802, 0.003));
  CHECK_THAT(sum_of(found.interruptions), near(365 * 24, 0.01));
  CHECK_THAT(found.tokens, near(result.jobs[0].training.value().tokens_per_s * found.ratio * 365 * day));
  // It is simulated: the seeds differ.
  CHECK(std::ranges::min(found.ratios) < std::ranges::max(found.ratios));

  const auto [interval, stall, restart] =
      GENERATE(table<double, double, double>({{60, 30, 0}, {3600, 300, 1200}, {7200, 0, 60}}));
  CHECK_THAT(
      goodput(hourly, {fmt::format("operations.checkpoint={{interval: {}s, stall: {}s}}", interval, stall),
                       fmt::format("operations.restart={}s", restart)})
          .ratio,
      near(daly_ratio(interval, stall, restart, hour), 0.015));
}

TEST_CASE("with no spares, a job runs only while all its hosts are up") {
  // A host is up for 240 h and down for 24 h by turns, so all 16 are up (10/11)^16 of the time.
  const Goodput found = goodput(
      hourly, {"operations.spares=0", "operations.failures.host_mtbf=240h", "operations.duration=20y"});
  CHECK_THAT(1 - found.time.seconds[TimeUse::waiting] / found.duration_s,
             near(std::pow(10.0 / 11, 16), 0.03));
  CHECK(found.remedies.at(0).name == "spares");
  const Result starved = operate(hourly, {"operations.spares=0"});
  CHECK(starved.goodput.value().ratio < 0.01);
  CHECK_THAT(starved.warnings.back().text, has("waits for hosts"));
}

TEST_CASE("the automatic interval is Young and Daly's, and beats those around it") {
  const Goodput best = goodput(hourly, {"operations.checkpoint.interval=auto"});
  CHECK_THAT(best.jobs[0].checkpoint_interval_s, near(std::sqrt(2 * 30 * hour), 1e-6));
  for (const std::string other : {"4min", "15min"}) {
    const Goodput worse = goodput(hourly, {"operations.checkpoint.interval=" + other});
    CHECK(worse.ratio < best.ratio);
    CHECK(std::ranges::count(worse.remedies, "interval", &GoodputRemedy::name) == 1);
  }
  // The 16 links and the one switch stop the job too, which makes 4 interruptions an hour.
  CHECK_THAT(goodput(hourly, {"operations.checkpoint.interval=auto", "operations.failures.link_mtbf=8h",
                              "operations.failures.switch_mtbf=1h", "operations.duration=1d"})
                 .jobs[0]
                 .checkpoint_interval_s,
             near(std::sqrt(2 * 30 * hour / 4), 1e-6));
}

TEST_CASE("a checkpoint stalls for its size over the slower of the storage and the hosts' links") {
  const auto job = [](const std::string& setting) {
    return goodput(large_model, {"jobs.0.training.model=llama3-405b", setting}).jobs.at(0);
  };
  const JobGoodput blocking = job("operations.storage={write: 500GB/s, read: 1000GB/s}");
  CHECK_THAT(blocking.checkpoint_stall_s, near(405e9 * 14 / 500e9, 0.003));
  CHECK_THAT(blocking.restart_s, near(300 + 405e9 * 14 / 1000e9, 0.001));
  CHECK_THAT(job("operations.storage.host=10GB/s").checkpoint_stall_s, near(405e9 * 14 / (16 * 10e9), 0.003));
  CHECK_THAT(job("operations.checkpoint.size=1TB").checkpoint_stall_s, near(2));
  CHECK_THAT(job("operations.restart=1s").restart_s, near(405e9 * 14 / 1000e9, 0.003));
}

TEST_CASE("an overlapped checkpoint saves work only once it is written") {
  // Checkpoints are taken on the hour and written 10 minutes later.
  const Settings overlapped = {"operations.spares=unlimited",
                               "operations.checkpoint={interval: 1h, stall: 0, overlap: true, size: 600GB}",
                               "operations.storage.write=1GB/s"};
  const auto rework = [&](const std::string& at) {
    return replay(hourly, at + ",host,host3\n", overlapped).goodput.value().time.seconds[TimeUse::rework];
  };
  CHECK_THAT(rework("131min"), near(11 * minute));
  CHECK_THAT(rework("129min"), near(69 * minute));
}

TEST_CASE(
    "a failure loses the work since the last whole checkpoint, and one during a restart starts it again") {
  // The second checkpoint runs from minute 21 to 22. The restart from minute 21.5 is cut short at 23.5.
  const Goodput found =
      replay(hourly, "21.5min,host,host0\n23.5min,host,host1\n",
             {"operations.spares=unlimited", "operations.checkpoint={interval: 10min, stall: 1min}",
              "operations.duration=33.5min"})
          .goodput.value();
  CHECK(sum_of(found.interruptions) == 2);
  const PerTimeUse& seconds = found.time.seconds;
  CHECK_THAT(seconds[TimeUse::useful], near(15 * minute));
  CHECK_THAT(seconds[TimeUse::checkpoint], near(1.5 * minute));
  CHECK_THAT(seconds[TimeUse::rework], near(10 * minute));
  CHECK_THAT(seconds[TimeUse::restart], near(7 * minute));
}

TEST_CASE("a job that never finishes a checkpoint interval gets almost no goodput, and the reason") {
  // With the second, more parts fail than can be simulated.
  const std::string mtbf = GENERATE("16min", "1ms");
  const Result result =
      operate(hourly, {"operations.failures.host_mtbf=" + mtbf, "operations.duration=30d",
                       "operations.repair=1s", "operations.seeds=2", "operations.restart=10min"});
  CHECK(result.goodput.value().ratio < 0.001);
  CHECK_THAT(sum_of(result.goodput.value().time.seconds), near(30 * day));
  CHECK_THAT(result.warnings.back().text,
             has("needs 20.5 min to restart and finish one checkpoint interval"));
  CHECK(result.warnings.has("many-failures") == (mtbf == "1ms"));
}

TEST_CASE("a remedy's flags give its goodput") {
  const Settings base = {"operations.checkpoint={interval: 1h}", "operations.storage.write=1GB/s",
                         "operations.duration=30d"};
  const Goodput found = goodput(hourly, base);
  REQUIRE(found.remedies.size() == 4);
  for (const GoodputRemedy& remedy : found.remedies) {
    Settings settings = base;
    settings.insert(settings.end(), remedy.settings.begin(), remedy.settings.end());
    CHECK_THAT(goodput(hourly, settings).ratio, near(remedy.ratio));
    CHECK(remedy.ratio <= found.remedies[0].ratio);
  }
}

TEST_CASE("useful and lost time add up to the duration, and are the same on any number of threads") {
  check_property(25, [] {
    const RandomFabric fabric = draw_fabric();
    const std::string yaml = fmt::format(
        "{}\n{}\njobs: [{}, {}]\noperations: {{duration: 20d, seeds: 3, timed_states: 5, spares: {}, repair: "
        "{}h, failures: {{host_mtbf: 30d, "
        "link_mtbf: 200d, transceiver_mtbf: 300d, switch_mtbf: 100d, flap_mtbf: 50d, flap_time: {}s}}, "
        "checkpoint: {{overlap: {}}}}}",
        fabric.yaml, draw_network({"ecmp", "spray", "minhop"}), draw_training(std::max(fabric.gpus / 4, 2U)),
        draw_traffic(std::max(fabric.gpus / 4, 2U)), draw_one({"0", "1", "unlimited"}), draw(0, 48),
        draw(1, 60), draw_one({"true", "false"}));
    std::array<Result, 2> results;
    try {
      for (const std::uint32_t i : {0U, 1U}) with_threads(1 + 2 * i, [&] { results.at(i) = operate(yaml); });
    } catch (const InputError&) {
      discard();
    }
    EXPECT(json_of(results[0])["goodput"] == json_of(results[1])["goodput"]);
    const TimeAccount& time = results[0].goodput.value().time;
    EXPECT(std::ranges::min(time.seconds) >= 0);
    EXPECT(std::abs(sum_of(time.seconds) - 20 * day) < 1e-3);
    EXPECT(std::abs(sum_of(time.lost_s) + time.seconds[TimeUse::useful] + time.seconds[TimeUse::checkpoint] -
                    20 * day) < 1);
  });
}

}  // namespace
}  // namespace closim::tests
