#include <fmt/core.h>

#include <map>

#include <cmath>
#include <numeric>

#include "support/catch.hpp"
#include "support/property.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

// A vocabulary of one makes the head free, and fast memory the embedding and the optimizer, so stages are
// equal.
std::string equal_stages(std::uint32_t gpus, const std::string& layout) {
  return fmt::format(R"(
fabric:
  gpus: {}
  host: {{gpus: 1, nics: 1, nic_speed: 100000G, gpu: {{memory_bandwidth: 1000000G, memory_efficiency: 1}}}}
  switch: {{ports: 64, port_speed: 100000G}}
network: {{transport: ideal}}
jobs: [{{training: {{model: {{layers: 48, hidden: 8192, heads: 64, vocab: 1}}, {}}}}}]
)",
                     gpus, layout);
}

TEST_CASE("the pipeline bubble is (p-1)/(vm+p-1)") {
  const auto [p, v, m] = GENERATE(table<std::uint32_t, std::uint32_t, std::uint32_t>(
      {{2, 1, 4}, {4, 1, 1}, {4, 1, 16}, {8, 1, 5}, {4, 2, 8}, {4, 3, 12}}));
  const TrainingOutcome step =
      *run(equal_stages(p, fmt::format("pp: {}, virtual_stages: {}, global_batch: {}", p, v, m)))
           .jobs[0]
           .training;
  CHECK_THAT(step.bubble_s / step.step_time_s, near((p - 1.0) / (v * m + p - 1), 1e-3));
}

TEST_CASE("dp fills the fabric, and pipeline and gradient bytes show on links") {
  const std::string yaml =
      "fabric: {gpus: 32, host: {gpus: 4, nics: 4, nic_speed: 400G}}\nnetwork: {transport: ideal}\n"
      "jobs: [{training: {model: llama3-8b, tp: 4, pp: 2, global_batch: 12}}]";
  CHECK(spec_of<TrainingSpec>(*read(yaml).jobs[0].work).dp == 4);
  const Result result = run(yaml);
  std::map<std::string_view, double> bytes;
  for (const HotLink::Traffic& part : result.congestion->hottest_links[0].traffic)
    bytes[part.purpose] = part.bytes;
  // Each of 3 microbatches is 8,192 tokens of 4,096 two-byte values, split 4 ways.
  CHECK(bytes["pipeline"] == 3.0 * 8192 * 4096 * 2 / 4);
  // An eighth of 8.03 billion two-byte parameters goes 3/4 of the way around the ring, twice.
  CHECK_THAT(bytes["data"], near(8.03e9 / 8 * 2 * 0.75 * 2, 0.01));
}

TEST_CASE("MFU follows from six operations for each parameter and token, plus causal attention") {
  const TrainingOutcome step =
      *run("fabric: {gpus: 8}\njobs: [{training: {model: llama3-8b, global_batch: 8}}]").jobs[0].training;
  const double multiplied = 8.03e9 - 128256.0 * 4096;  // the embedding is only looked up
  const double per_token = 6 * multiplied + 6.0 * 32 * 4096 * 8192;
  CHECK_THAT(step.mfu, near(per_token * 8192 / step.step_time_s / 989e12, 0.005));
}

TEST_CASE("any layout ends, and the parts of its step add up") {
  check_property(150, [] {
    const std::uint32_t tp = 1U << draw(0, 3);
    const std::uint32_t cp = draw(1, 2);
    const std::uint32_t pp = draw(1, 6);
    const std::uint32_t dp = draw(1, 3);
    const std::uint32_t chunks = pp > 1 ? draw(1, 4) : 1;
    const JobResult job =
        run(fmt::format(
                "fabric: {{gpus: {}, host: {{gpus: 4, nics: 2, nic_speed: 400G}}}}\n"
                "jobs: [{{training: {{model: llama3-8b, tp: {}, cp: {}, pp: {}, dp: {}, virtual_stages: {}, "
                "global_batch: {}, zero: {}, overlap: {}, iterations: {}}}}}]",
                tp * cp * pp * dp, tp, cp, pp, dp, chunks, dp * draw(1, 13), draw(0, 3), draw(0, 1) == 1,
                draw(1, 2)))
            .jobs[0];
    const TrainingOutcome& step = *job.training;
    const double parts =
        std::accumulate(step.exposed_s.begin(), step.exposed_s.end(), step.compute_s + step.bubble_s);
    EXPECT(std::abs(parts / step.step_time_s - 1) < 1e-9);
    EXPECT(step.mfu > 0 && step.mfu < 1);
  });
}

TEST_CASE("without overlap, a step waits for the whole gradient exchange") {
  const std::string yaml = simple("hosts: 4", "{training: {model: llama3-8b, zero: 0, overlap: false}}");
  const auto exposed = [&](const Settings& settings) {
    return run(yaml, settings).jobs[0].training->exposed_s[static_cast<std::size_t>(Purpose::data)];
  };
  CHECK_THAT(exposed({}), near(2 * 0.75 * 2 * 8.03e9 / line_rate, 0.001));
  CHECK(exposed({"jobs.0.training.overlap=true"}) < exposed({}) / 2);
}

TEST_CASE("Meta's fabric trains Llama 3 405B within 15% of the published 400 TFLOP/s") {
  CHECK(std::abs(run("meta-24k").jobs[0].training->tflops_per_gpu / 400 - 1) < 0.15);
}

}  // namespace
}  // namespace closim::tests
