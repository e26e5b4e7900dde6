#include <fmt/core.h>
#include <map>
#include <numeric>
#include <set>

#include "support/catch.hpp"
#include "support/scenarios.hpp"
#include "tools/process/process.hpp"
#include "workloads/placement/allocator.hpp"
#include "workloads/training/cost_model.hpp"
#include "workloads/training/sizes.hpp"

namespace closim::tests {
namespace {

TrainingSpec spec_of(const std::string& training) {
  return spec_of<TrainingSpec>(
      *read("fabric: {gpus: 1024}\njobs: [{training: {" + training + "}}]").jobs[0].work);
}

double parameters(const Model& model, double experts) {
  return model.shared_parameters(0, model.layers) + 2 * model.embedding_parameters() +
         experts * model.expert_parameters() * model.expert_layers(0, model.layers);
}

TrainingOutcome step(const std::string& yaml, const Settings& settings = {}) {
  return *run(yaml, settings).jobs[0].training;
}

TEST_CASE("the catalog's mixtures of experts have their published sizes") {
  const Model mixtral = spec_of("model: mixtral-8x22b").model;
  CHECK_THAT(parameters(mixtral, 8), near(141e9, 0.005));
  CHECK_THAT(parameters(mixtral, 2), near(39e9, 0.01));
  const Model deepseek = spec_of("model: deepseek-v3").model;
  CHECK_THAT(parameters(deepseek, 256), near(671e9, 0.001));
  CHECK_THAT(parameters(deepseek, 8), near(37e9, 0.02));
}

TEST_CASE("a config.json gives the same model as the catalog") {
  const ScratchFolder folder;
  const auto model = [&](const std::string& json) {
    return spec_of("model: " + folder.write("config.json", json)).model;
  };
  const Model read = model(
      R"({"hidden_act": "silu", "hidden_size": 7168, "intermediate_size": 18432, "num_hidden_layers": 61, "num_attention_heads": 128, "vocab_size": 129280,
      "n_routed_experts": 256, "num_experts_per_tok": 8, "moe_intermediate_size": 2048, "n_shared_experts": 1, "first_k_dense_replace": 3, "n_group": 8, "topk_group": 4,
      "q_lora_rank": 1536, "kv_lora_rank": 512, "qk_rope_head_dim": 64, "v_head_dim": 128, "num_key_value_heads": null})");
  CHECK(parameters(read, 256) == parameters(spec_of("model: deepseek-v3").model, 256));
  // GPT-2 has 124 million, with one table for the embedding and the head.
  const Model gpt2 =
      model(R"({"n_embd": 768, "n_layer": 12, "n_head": 12, "n_inner": null, "vocab_size": 50257})");
  CHECK_THAT(parameters(gpt2, 0) - gpt2.embedding_parameters(), near(124e6, 0.01));
  CHECK_THROWS_WITH(model("{\n\"hidden_size\": 8,\n}"), has("config.json:3:1"));
  CHECK_THROWS_WITH(model("[1]"), has("num_hidden_layers"));
}

const std::string small_mixture = "{layers: 2, hidden: 1024, heads: 8, vocab: 1, experts: 8, top_k: 2}";

TEST_CASE("a token crosses to each host once, however many of its experts are there") {
  const std::string yaml =
      "fabric: {hosts: 2, host: {gpus: 4, nics: 4, nic_speed: 400G}}\nnetwork: {transport: ideal}\njobs: "
      "[{training: {model: " +
      small_mixture + ", ep: 8, sequence: 1000}}]";
  const auto expert_bytes = [&](const Settings& settings) {
    const Result result = run(yaml, settings);
    return std::ranges::find(result.congestion->hottest_links[0].traffic, "expert",
                             &HotLink::Traffic::purpose)
        ->bytes;
  };
  // Two layers, out and back in both passes, for the tokens that pick an expert on the other host.
  const double values = 2 * 1000 * 1024 * (1 - 4.0 / 8 * 3 / 7);
  CHECK_THAT(expert_bytes({}), near(values * 4 * 2, 1e-6));
  // In FP8, each 128 values go out with a scale of 4 bytes.
  CHECK_THAT(expert_bytes({"jobs.0.training.precision=fp8"}), near(values * 2 * (1 + 4.0 / 128 + 2), 1e-6));
  CHECK_THAT(expert_bytes({"jobs.0.training.recompute=full"}), near(values * 6 * 2, 1e-6));
}

TEST_CASE("a popular expert sets the pace of the all-to-alls") {
  const std::string yaml =
      simple("hosts: 8", "{training: {model: " + small_mixture + ", ep: 8, overlap: false}}");
  const auto exposed = [&](const std::string& skew) {
    return step(yaml, {"jobs.0.training.expert_skew=" + skew})
        .exposed_s[static_cast<std::size_t>(Purpose::expert)];
  };
  CHECK_THAT(exposed("2"), near(2 * exposed("1"), 1e-4));
  CHECK_THROWS_WITH(exposed("5"), has("at most"));
}

TEST_CASE("rank_order decides which ranks are pipeline neighbors") {
  const auto distances = [](const std::string& order) {
    std::set<std::uint32_t> found;
    for (const Recording::Flow& flow :
         record(simple("hosts: 12", "{training: {model: llama3-8b, pp: 4, rank_order: " + order + "}}"))
             .flows) {
      if (flow.bytes == std::int64_t{8192} * 4096 * 2 && flow.destination > flow.source)
        found.insert(flow.destination - flow.source);
    }
    return found;
  };
  CHECK(distances("tp-cp-pp-dp") == std::set{1U});
  CHECK(distances("[TP, DP, PP]") == std::set{3U});
  CHECK_THROWS_WITH(distances("tp-pp"), has("lacks dp"));
}

TEST_CASE("measured times replace the estimates, and one straggler holds up every replica") {
  const std::string yaml = simple("hosts: 8",
                                  "{training: {model: {layers: 10, hidden: 8, heads: 1, vocab: 1}, "
                                  "global_batch: 32, iterations: 3, measured: {forward: 1ms}}}");
  CHECK_THAT(step(yaml).step_time_s, near(4 * 10 * 3e-3, 1e-4));
  CHECK_THAT(step(yaml, {"jobs.0.training.stragglers={count: 1, slowdown: 1.5}"}).step_time_s,
             near(1.5 * 4 * 10 * 3e-3, 1e-4));
}

TEST_CASE(
    "memory follows the ZeRO paper's and Korthikanti's formulas, and a model that does not fit is warned "
    "of") {
  const GpuSpec gpu = read("fabric: {gpus: 8}").fabric.host.gpu;
  const auto need = [&](const std::string& more) {
    return memory_need(spec_of("model: gpt3-175b, sequence: 2048, dp: 64, " + more), gpu);
  };
  const double count = parameters(spec_of("model: gpt3-175b").model, 0);
  for (const auto& [zero, bytes] :
       std::map<int, double>{{0, 16}, {1, 4 + 12.0 / 64}, {2, 2 + 14.0 / 64}, {3, 16.0 / 64}}) {
    const MemoryNeed got = need(fmt::format("zero: {}", zero));
    CHECK_THAT(got.weights + got.optimizer, near(count * bytes));
  }
  const double layers = 96.0 * 2048 * 12288;
  CHECK_THAT(need("tp: 8").activations, near(layers * 34 / 8));
  CHECK_THAT(need("tp: 8, flash_attention: false, sequence_parallel: false").activations,
             near(layers * (10 + 24.0 / 8 + 5.0 * 96 * 2048 / 12288 / 8)));
  CHECK_THAT(check_scenario(read("fabric: {gpus: 8}\njobs: [{training: {model: llama3-70b}}]")).at(0).text,
             has("does not fit GPU memory"));
  CHECK(check_scenario(read("fabric: {gpus: 8}\njobs: [{training: {model: llama3-8b, tp: 2}}]")).empty());
}

TEST_CASE("fragmented placement keeps runs of hosts together") {
  Scenario scenario = read(simple("hosts: 64"));
  Topology topology = build_topology(scenario.fabric, scenario.warnings);
  const GpuPools pools = cut_slices({}, topology.fabric);
  const std::vector<GpuId> gpus =
      Allocator(topology.fabric, pools).take(64, {Strategy::fragmented, 1, {}, 4}, 1);
  CHECK(!std::ranges::is_sorted(gpus));
  CHECK(std::set(gpus.begin(), gpus.end()).size() == 64);
  for (std::uint32_t rank = 0; rank < 64; ++rank) CHECK(gpus[rank] == gpus[rank - rank % 4] + rank % 4);
}

}  // namespace

}  // namespace closim::tests
