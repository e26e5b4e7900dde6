#include <fmt/core.h>
#include <cmath>
#include <numeric>

#include "support/catch.hpp"
#include "support/property.hpp"
#include "support/scenarios.hpp"
#include "workloads/training/sizes.hpp"
#include "workloads/training/stage_program.hpp"

namespace closim::tests {
namespace {

// Layers of two bytes a token cost nothing to send or to update, so only the measured times count.
std::string timed_pipeline(std::uint32_t gpus, std::uint32_t layers, const std::string& keys) {
  return fmt::format(
      "fabric: {{hosts: {}, host: {{gpus: 1, nics: 1, nic_speed: 400G}}}}\nnetwork: {{transport: ideal}}\n"
      "jobs: [{{training: {{model: {{layers: {}, hidden: 1, heads: 1, vocab: 1}}, sequence: 1, pp: {}, "
      "{}}}}}]",
      gpus, layers, gpus, keys);
}

// The formulas are those of deepseek-ai/DualPipe's README, for P chunks that take F forward and B backward,
// of which W is the weight gradient. DualPipe's is exact when B - W = F.
TEST_CASE("each schedule has its published bubble") {
  const auto [p, m, f, b, w] = GENERATE(table<std::uint32_t, std::uint32_t, double, double, double>(
      {{8, 32, 1, 2, 1}, {4, 8, 1, 2, 1}, {8, 20, 2, 3, 1}, {2, 6, 3, 5, 2}}));
  const auto bubble = [p = p, m = m, f = f, b = b, w = w](const std::string& schedule, std::uint32_t gpus) {
    return run(timed_pipeline(
                   gpus, p,
                   fmt::format("schedule: {}, global_batch: {}, measured: {{forward: {}s, backward: {}s, "
                               "weight_gradient: {}s}}",
                               schedule, m, f, b, w)))
        .jobs[0]
        .training->bubble_s;
  };
  CAPTURE(p, m, f, b, w);
  CHECK_THAT(1 + bubble("1f1b", p), near(1 + (p - 1) * (f + b), 1e-6));
  CHECK_THAT(1 + bubble("zero_bubble", p), near(1 + (p - 1) * (f + b - 2 * w), 1e-6));
  const double dualpipe = (p / 2.0 - 1) * ((f + b) + b - 3 * w);
  CHECK_THAT(1 + bubble("dualpipe", p), near(1 + dualpipe, 1e-6));
  CHECK_THAT(1 + bubble("dualpipe_v", p / 2), near(1 + dualpipe, 1e-6));
}

TEST_CASE("each schedule holds its published number of chunks, in weights and in activations") {
  const auto need = [](const std::string& schedule, std::uint32_t gpus, std::uint32_t microbatches = 32) {
    const Scenario scenario = read(
        timed_pipeline(gpus, 8000, fmt::format("schedule: {}, global_batch: {}", schedule, microbatches)));
    return memory_need(spec_of<TrainingSpec>(*scenario.jobs[0].work), scenario.fabric.host.gpu);
  };
  const MemoryNeed chunk = need("1f1b", 8, 1);
  for (const auto& [schedule, gpus, weights, activations] : {std::tuple("1f1b", 8U, 1, 8),
                                                             {"zero_bubble", 8U, 1, 8},
                                                             {"dualpipe", 8U, 2, 9},
                                                             {"dualpipe_v", 4U, 2, 9}}) {
    CAPTURE(schedule);
    CHECK_THAT(need(schedule, gpus).weights, near(weights * chunk.weights, 1e-3));
    CHECK_THAT(need(schedule, gpus).activations, near(activations * chunk.activations));
  }
}

TEST_CASE("under DualPipe, the two stages that hold a chunk reduce its gradients together") {
  const Recording recording =
      record(simple("hosts: 4", "{training: {model: llama3-8b, pp: 4, schedule: dualpipe, zero: 0}}"));
  double from_first_to_last = 0;
  for (const Recording::Flow& flow : recording.flows)
    from_first_to_last += flow.source == 0 && flow.destination == 3 ? static_cast<double>(flow.bytes) : 0;
  // A ring of two sends each gradient once: 16 layers of 218.1 million parameters, and both tables.
  CHECK_THAT(from_first_to_last, near(2 * (16 * 218.1e6 + 2.0 * 128256 * 4096), 1e-3));
}

TEST_CASE("a schedule refuses a pipeline that it cannot fill, and says what would do") {
  CHECK_THROWS_WITH(read(timed_pipeline(3, 6, "schedule: dualpipe")), has("needs an even pp"));
  CHECK_THROWS_WITH(read(timed_pipeline(4, 8, "schedule: dualpipe, global_batch: 9")),
                    has("raise global_batch to 10"));
  CHECK_THROWS_WITH(read(timed_pipeline(4, 8, "schedule: dualpipe_v, global_batch: 4")),
                    has("raise global_batch to 8"));
  CHECK_THROWS_WITH(read(timed_pipeline(4, 8, "schedule: dualpipe, virtual_stages: 2")),
                    has("remove virtual_stages"));
  CHECK_THROWS_WITH(read(timed_pipeline(4, 8, "measured: {forward: 1ms, weight_gradient: 3ms}")),
                    has("part of the backward pass"));
}

std::string one_of(const std::vector<std::string>& choices) { return choices[draw(0, size32(choices) - 1)]; }

// A job that any schedule, framework, sharding and expert layout might run.
std::string drawn_job() {
  const std::string schedule = one_of({"1f1b", "zero_bubble", "dualpipe", "dualpipe_v"});
  const bool dual = schedule.starts_with("dual");
  const std::uint32_t tp = 1U << draw(0, 2);
  const std::uint32_t cp = draw(1, 2);
  const std::uint32_t dp = 1U << draw(0, 2);
  const std::uint32_t pp = schedule == "dualpipe" ? 2 * draw(1, 2) : draw(1, 4);
  const std::uint32_t expert_tp = std::min(1U << draw(0, 3), tp * cp * dp);
  const std::uint32_t zero = draw(0, 3);
  return fmt::format(
      "fabric: {{gpus: {}, host: {{gpus: 4, nics: 2, nic_speed: 400G}}}}\n"
      "jobs: [{{training: {{model: {{layers: 12, hidden: 512, heads: 8, vocab: 1000, experts: 32, "
      "dense_layers: {}, "
      "shared_experts: {}}}, sequence: 512, schedule: {}, tp: {}, cp: {}, pp: {}, dp: {}, expert_tp: {}, ep: "
      "{}, "
      "virtual_stages: {}, global_batch: {}, zero: {}, {}{}overlap: {}, expert_overlap: {}, dispatcher: {}, "
      "recompute: {}, data_algorithm: {}, iterations: {}}}}}]",
      tp * cp * pp * dp, draw(0, 3), draw(0, 1), schedule, tp, cp, pp, dp, expert_tp,
      std::min(1U << draw(0, 4), tp * cp * dp / expert_tp), pp > 1 && !dual ? draw(1, 3) : 1,
      dp * (dual ? 2 * (pp + draw(0, 2)) : draw(1, 9)), zero,
      zero > 0 && draw(0, 1) == 1 ? fmt::format("shard: {}, ", std::min(1U << draw(0, 2), dp * cp)) : "",
      one_of({"", "framework: megatron, ", "framework: torchtitan, ", "framework: deepspeed, "}),
      draw(0, 1) == 1, draw(0, 1) == 1, one_of({"alltoall", "deepep"}), one_of({"none", "selective", "full"}),
      one_of({"auto", "hierarchical"}), draw(1, 2));
}

TEST_CASE("any schedule ends with any expert layout and sharding, and the parts of its step add up") {
  check_property(120, [] {
    const std::string yaml = drawn_job();
    CAPTURE(yaml);
    const TrainingOutcome step = *run(yaml).jobs[0].training;
    const double parts =
        std::accumulate(step.exposed_s.begin(), step.exposed_s.end(), step.compute_s + step.bubble_s);
    EXPECT(std::abs(parts / step.step_time_s - 1) < 1e-9);
  });
}

TEST_CASE("the estimate of a job's operations is within a factor of 4") {
  check_property(120, [] {
    const Scenario scenario = read(drawn_job());
    const auto& spec = spec_of<TrainingSpec>(*scenario.jobs[0].work);
    const CostModel costs(spec, scenario.fabric.host.gpu, false, 1);
    double operations = 0;
    for (std::uint32_t stage = 0; stage < spec.pp; ++stage)
      operations += stage_program({spec, costs, 1, {Time{}, Time{}}, {}}, stage).ids().size();
    EXPECT(operations < 4 * operations_in(spec));
    // The estimate gives each layer a gradient bucket, which counts for much in the smallest jobs.
    EXPECT(operations_in(spec) < 4 * operations + 8 * spec.model.layers * spec.iterations);
  });
}

}  // namespace
}  // namespace closim::tests
