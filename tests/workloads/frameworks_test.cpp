// The messages of Megatron, torchtitan and DeepSpeed, and of sharded data parallelism.
#include <algorithm>
#include <map>

#include "support/catch.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

constexpr double llama_layer = 218'103'808;  // parameters of Llama 3 8B, without its norms
constexpr double llama_table = 128256.0 * 4096;
constexpr double llama_whole = 32 * llama_layer + 2 * llama_table;

std::string llama_job(const std::string& fabric, const std::string& keys) {
  return "fabric: {" + fabric + "}\nnetwork: {transport: ideal}\njobs: [{training: {model: llama3-8b, " +
         keys + "}}]";
}

std::string llama_on_lone_gpus(std::uint32_t hosts, const std::string& keys) {
  return llama_job("hosts: " + std::to_string(hosts) + ", host: {gpus: 1, nics: 1, nic_speed: 400G}", keys);
}

// How many flows of each size go from one GPU to another.
std::map<double, int> flows_between(const Recording& recording, std::uint32_t source,
                                    std::uint32_t destination) {
  std::map<double, int> sizes;
  for (const Recording::Flow& flow : recording.flows) {
    if (flow.source == source && flow.destination == destination) ++sizes[static_cast<double>(flow.bytes)];
  }
  return sizes;
}

double sum_of(const std::map<double, int>& sizes) {
  double sum = 0;
  for (const auto& [bytes, count] : sizes) sum += bytes * count;
  return sum;
}

TEST_CASE("Megatron splits a pipeline message among tensor-parallel ranks only under sequence parallelism") {
  const auto messages = [](const std::string& keys) {
    return flows_between(record(llama_job("gpus: 16", "tp: 8, pp: 2, " + keys)), 3, 11);
  };
  using Sizes = std::map<double, int>;
  CHECK(messages("framework: megatron, sequence_parallel: false") == Sizes{{67'108'864, 2}});
  CHECK(messages("framework: megatron, sequence_parallel: true") == Sizes{{8'388'608, 2}});
  CHECK(messages("framework: deepspeed, sequence_parallel: false") == Sizes{{8'388'608, 2}});
  CHECK(messages("sequence_parallel: false") == Sizes{{8'388'608, 2}});
}

TEST_CASE("a framework gives defaults, and the job's own keys beat them") {
  const auto spec = [](const std::string& keys) {
    return spec_of<TrainingSpec>(*read(llama_job("gpus: 16", "pp: 2, " + keys)).jobs[0].work);
  };
  CHECK(spec("tp: 1").layout().stride(Dimension::pipeline) == 1);
  CHECK(spec("framework: megatron").layout().stride(Dimension::pipeline) == 8);
  CHECK(spec("framework: megatron").gradient_bytes == 4);
  CHECK(spec("framework: megatron, gradient_precision: bf16").gradient_bytes == 2);
  CHECK(spec("framework: torchtitan").zero == 3);
  CHECK(!spec("framework: deepspeed, zero: 2").overlap);
  CHECK(spec("framework: deepspeed, zero: 3").overlap);
}

// In a ring of two, an all-gather or a reduce-scatter sends half of its buffer, and an all-reduce all of it.
TEST_CASE("FSDP gathers each layer before each pass, and scatters its gradients after the backward one") {
  const auto sizes =
      flows_between(record(llama_on_lone_gpus(2, "framework: torchtitan, global_batch: 6")), 0, 1);
  CHECK(sizes == std::map<double, int>{{llama_layer, 3 * 2 * 32},
                                       {2 * llama_layer, 3 * 32},
                                       {llama_table, 3 * 2 * 2},
                                       {2 * llama_table, 3 * 2}});
}

TEST_CASE("in a pipeline, torchtitan gathers and reduces once in a step") {
  const auto sizes =
      flows_between(record(llama_on_lone_gpus(4, "framework: torchtitan, pp: 2, global_batch: 12")), 0, 1);
  CHECK_THAT(sum_of(sizes), near(llama_whole / 2 * (2 + 4) / 2));
}

TEST_CASE("prefetch leaves only a step's first gathers and its last reductions exposed") {
  const std::string yaml = llama_on_lone_gpus(2, "zero: 3, measured: {forward: 20ms}");
  const auto exposed = [&](const Settings& settings) {
    return run(yaml, settings).jobs[0].training->exposed_s[static_cast<std::size_t>(Purpose::data)];
  };
  CHECK_THAT(exposed({"jobs.0.training.overlap=false"}), near(3 * llama_whole / line_rate, 1e-4));
  CHECK_THAT(exposed({}), near(2 * (llama_table + llama_layer) / line_rate, 1e-4));
}

TEST_CASE("DeepSpeed's ZeRO 2 all-reduces its gradients, where Megatron scatters them") {
  const auto sent = [](const std::string& keys) {
    return sum_of(
        flows_between(record(llama_on_lone_gpus(2, "zero: 2, gradient_precision: bf16, " + keys)), 0, 1));
  };
  CHECK_THAT(sent("framework: deepspeed"), near(3 * llama_whole, 1e-6));
  CHECK_THAT(sent("framework: megatron"), near(2 * llama_whole, 1e-6));
}

TEST_CASE("buckets have the framework's size, and Megatron cuts only the first stage's") {
  const auto largest_bucket = [](const std::string& keys) {
    const Result result = run(llama_on_lone_gpus(4, "zero: 1, gradient_precision: bf16, " + keys));
    return std::ranges::find(result.jobs[0].picks, "allgather", &AlgorithmPick::op)->largest.real() / 2;
  };
  CHECK_THAT(largest_bucket("framework: deepspeed"),
             near(llama_whole / 17, 1e-6));  // the fewest of at most 500 million
  CHECK_THAT(largest_bucket("framework: megatron, pp: 2"), near(llama_whole / 2));
  CHECK(largest_bucket("framework: megatron") < llama_layer);
}

TEST_CASE("hybrid sharding and a hierarchical reduction send only a host's shard through each NIC") {
  const auto across = [](const std::string& keys) {
    return sum_of(flows_between(record(llama_job("gpus: 16", keys)), 2, 10));
  };
  CHECK_THAT(across("zero: 3, shard: 8, global_batch: 64"), near(2 * llama_whole / 8, 1e-6));
  CHECK_THAT(across("zero: 0, data_algorithm: hierarchical"), near(2 * llama_whole / 8, 1e-6));
  const auto memory = [](const std::string& keys) {
    return run(llama_job("gpus: 16", "zero: 3, sequence: 1, " + keys)).jobs[0].training->memory_bytes;
  };
  CHECK_THAT(memory("shard: 8"), near(16 * llama_whole / 8, 1e-3));
  CHECK_THROWS_WITH(memory("shard: 5"), has("choose a shard that divides them"));
}

TEST_CASE("FP4 speeds up the layers' matrix products, on a GPU that has it") {
  const auto compute = [](const std::string& precision) {
    return run(llama_job("gpus: 1, host: {base: dgx-b200, gpu: {base: b200, fp8_efficiency: 0.5, "
                         "fp4_efficiency: 0.5}}",
                         "precision: " + precision))
        .jobs[0]
        .training->compute_s;
  };
  CHECK_THAT(compute("fp8") - compute("fp4"),
             near(6 * 32 * llama_layer * 8192 / 0.5 * (1 / 4500e12 - 1 / 9000e12), 1e-6));
  CHECK_THROWS_WITH(read(llama_job("gpus: 8", "precision: fp4")), has("no FP4"));
}

TEST_CASE("runs that were really made fit in memory, and Llama 3 70B without a pipeline does not") {
  CHECK(!check_scenario(read("meta-24k")).has("gpu-memory"));
  CHECK(!check_scenario(read("deepseek-v3-2k")).has("gpu-memory"));
  CHECK(check_scenario(read("deepseek-v3-2k", {"jobs.0.training.light_recompute=never"})).has("gpu-memory"));
  CHECK_THAT(
      check_scenario(read("fabric: {gpus: 4096}\njobs: [{training: {model: llama3-70b, tp: 4}}]")).at(0).text,
      has("about 118.4 GB"));
}

}  // namespace
}  // namespace closim::tests
