#include <fmt/core.h>

#include "models/models.hpp"
#include "support/cli.hpp"
#include "support/reference.hpp"

namespace closim::tests {
namespace {

// A config.json in a folder of its own.
struct SavedConfig {
  explicit SavedConfig(const std::string& json) : path(folder.write("config.json", json)) {}

  [[nodiscard]] std::string with(const std::string& keys) const {
    return fmt::format("{{file: {}, {}}}", path, keys);
  }
  [[nodiscard]] Model model() const { return model_of(path); }
  [[nodiscard]] std::string warning() const {
    const Warnings warnings = read(training_of(path)).warnings;
    return warnings.has("model-config") ? warnings.at(0).text : "";
  }
  [[nodiscard]] double flops_for_token(std::uint32_t sequence, const std::string& keys = "") const {
    const JobResult job = run(training_of(with(keys), fmt::format("ep: 8, sequence: {}", sequence))).jobs[0];
    return job.training->tflops_per_gpu * 1e12 * job.ranks / job.training->tokens_per_s;
  }

  ScratchFolder folder;
  std::string path;
};

double latent_attention(double hidden, double heads, double q_rank, double key, double value) {
  return q_rank * (hidden + heads * (key + 64)) + hidden * (512 + 64) + 512 * heads * (key + value) +
         heads * value * hidden;
}

struct Arithmetic {
  std::string file;
  double always;      // tables, attention, dense blocks, shared experts and routers
  double one_expert;  // over all expert layers
  double experts;
  double top_k;
};

std::vector<Arithmetic> published_configs() {
  const double deepseek = 2 * 129280.0 * 7168 + 61 * latent_attention(7168, 128, 1536, 128, 128) +
                          7168.0 * (3 * 3 * 18432 + 58 * (3 * 2048 + 256));
  const double llama4 = 2 * 202048.0 * 5120 + 48 * grouped_attention(5120, 40, 8, 128);
  const double delta_net = 4096.0 * (2 * 16 * 128 + 3 * 64 * 128 + 2 * 64);
  const double mamba = 2688.0 * (3 * 4096 + 2 * 8 * 128 + 64);
  return {
      {"DeepSeek-V3", deepseek, 58 * 3.0 * 7168 * 2048, 256, 8},
      {"DeepSeek-V3.2", deepseek + 61.0 * (1536 * 64 * 128 + 7168 * (128 + 64)), 58 * 3.0 * 7168 * 2048, 256,
       8},
      {"Kimi-K2-Instruct",
       2 * 163840.0 * 7168 + 61 * latent_attention(7168, 64, 1536, 128, 128) +
           7168.0 * (3 * 18432 + 60 * (3 * 2048 + 384)),
       60 * 3.0 * 7168 * 2048, 384, 8},
      {"GLM-5",
       2 * 154880.0 * 6144 +
           78 * (latent_attention(6144, 64, 2048, 192, 256) + 2048 * 32 * 128 + 6144 * (128 + 32)) +
           6144.0 * (3 * 3 * 12288 + 75 * (3 * 2048 + 256)),
       75 * 3.0 * 6144 * 2048, 256, 8},
      {"Llama-4-Scout-17B-16E-Instruct", llama4 + 48 * 5120.0 * (3 * 8192 + 16), 48 * 3.0 * 5120 * 8192, 16,
       1},
      {"Llama-4-Maverick-17B-128E-Instruct", llama4 + 24 * 5120.0 * (3 * 8192 + 128 + 3 * 16384),
       24 * 3.0 * 5120 * 8192, 128, 1},
      {"NVIDIA-Nemotron-3-Nano-30B-A3B-BF16",
       2 * 131072.0 * 2688 + 23 * mamba + 6 * grouped_attention(2688, 32, 2, 128) +
           23 * 2688.0 * (2 * 3712 + 128),
       23 * 2.0 * 2688 * 1856, 128, 6},
      {"Qwen3-0.6B", 151936.0 * 1024 + 28 * (grouped_attention(1024, 16, 8, 128) + 3 * 1024 * 3072), 0, 0, 0},
      {"Qwen3-30B-A3B", 2 * 151936.0 * 2048 + 48 * (grouped_attention(2048, 32, 4, 128) + 2048 * 128),
       48 * 3.0 * 2048 * 768, 128, 8},
      {"Qwen3-235B-A22B", 2 * 151936.0 * 4096 + 94 * (grouped_attention(4096, 64, 4, 128) + 4096 * 128),
       94 * 3.0 * 4096 * 1536, 128, 8},
      {"Qwen3.5-397B-A17B",
       2 * 248320.0 * 4096 + 45 * delta_net + 15 * (grouped_attention(4096, 32, 2, 256) + 4096 * 32 * 256) +
           60 * 4096.0 * (3 * 1024 + 512),
       60 * 3.0 * 4096 * 1024, 512, 10},
      {"gemma-4-26B-A4B",
       262144.0 * 2816 + 25 * grouped_attention(2816, 16, 8, 256) + 5 * 2816.0 * 512 * (2 * 16 + 2) +
           30 * 2816.0 * (3 * 2112 + 128),
       30 * 3.0 * 2816 * 704, 128, 8},
      {"gpt-oss-120b", 2 * 201088.0 * 2880 + 36 * (grouped_attention(2880, 64, 8, 64) + 2880 * 128),
       36 * 3.0 * 2880 * 2880, 128, 4},
  };
}

TEST_CASE("published configs have the parameters that their own arithmetic gives") {
  require_reference("model-configs");
  for (const Arithmetic& sums : published_configs()) {
    CAPTURE(sums.file);
    const Model model = model_of(reference("model-configs/" + sums.file + ".json"));
    CHECK_THAT(model.parameters(), near(sums.always + sums.experts * sums.one_expert, 0.005));
    CHECK_THAT(model.active_parameters(), near(sums.always + sums.top_k * sums.one_expert, 0.005));
    for (const std::string& note : model.file_notes) CHECK_THAT(note, has("leaves out"));
  }
}

TEST_CASE("the catalog's models equal their published configs, layer by layer") {
  require_reference("model-configs");
  for (const auto& [name, file] : {std::pair("kimi-k2", "Kimi-K2-Instruct"),
                                   {"qwen3-30b", "Qwen3-30B-A3B"},
                                   {"qwen3-235b", "Qwen3-235B-A22B"},
                                   {"gpt-oss-120b", "gpt-oss-120b"},
                                   {"llama4-maverick", "Llama-4-Maverick-17B-128E-Instruct"}}) {
    CAPTURE(name);
    const Model listed = model_of(name);
    const Model read = model_of(reference(fmt::format("model-configs/{}.json", file)));
    REQUIRE(listed.parameters() == read.parameters());
    for (std::uint32_t layer = 0; layer < read.layers; ++layer) {
      CHECK(listed.shared_parameters(layer, 1) == read.shared_parameters(layer, 1));
      CHECK(listed.attention_flops(layer, 1, 1e5) == read.attention_flops(layer, 1, 1e5));
    }
  }
}

// Each class's defaults are those of the model that its documentation names.
TEST_CASE("a family's class defaults give the size of the model that they describe") {
  const auto [type, parameters] = GENERATE(table<std::string, double>(
      {{"llama", 6.74e9},        {"mistral", 7.24e9}, {"mixtral", 46.7e9},    {"gemma", 8.54e9},
       {"gemma2", 2.61e9},       {"phi", 1.42e9},     {"phi3", 3.82e9},       {"gpt2", 124e6},
       {"gptj", 6.05e9},         {"gpt_neo", 1.32e9}, {"gpt_neox", 20.6e9},   {"falcon", 6.92e9},
       {"starcoder2", 3.03e9},   {"olmo", 6.89e9},    {"qwen2_moe", 14.3e9},  {"phimoe", 41.9e9},
       {"glm", 9.4e9},           {"cohere", 35e9},    {"deepseek_v3", 671e9}, {"gpt_oss", 117e9},
       {"qwen3_next", 80e9},     {"jamba", 52e9},     {"minimax_m2", 229e9},  {"deepseek_v4", 284e9},
       {"mimo_v2_flash", 309e9}, {"mamba2", 7.29e9}}));
  CAPTURE(type);
  const SavedConfig config(fmt::format(R"({{"text_config": {{"model_type": "{}"}}}})", type));
  CHECK_THAT(config.model().parameters(), near(parameters, 0.015));
  CHECK(config.warning().empty());
}

TEST_CASE("Llama 4 has a shared expert that no key names, and dense layers of a width of their own") {
  const int step = GENERATE(1, 2);
  const SavedConfig config(fmt::format(
      R"({{"model_type": "llama4", "text_config": {{"model_type": "llama4_text", "hidden_size": 5120,
      "num_hidden_layers": 4, "num_attention_heads": 40, "num_key_value_heads": 8, "head_dim": 128,
      "intermediate_size": 8192, "intermediate_size_mlp": 16384, "num_local_experts": 16,
      "num_experts_per_tok": 1, "interleave_moe_layer_step": {}, "vocab_size": 1024}}}})",
      step));
  CHECK_THAT(config.flops_for_token(4096), near(8.086e9, 1e-3));
  CHECK(config.model().expert_layers(0, 4) == 4U / step);
  // Dense layers beside the file replace the file's.
  CHECK(model_of(config.with("dense_layers: 2")).expert_layers(2, 2) == 2);
  CHECK_THAT(config.flops_for_token(4096, "dense_layers: 2"), near(8.086e9, 1e-3));
}

TEST_CASE("a layer with a sliding window attends to that window only") {
  const SavedConfig config(
      R"({"model_type": "gpt_oss", "hidden_size": 2880, "num_hidden_layers": 2, "num_attention_heads": 64,
      "num_key_value_heads": 8, "head_dim": 64, "intermediate_size": 2880, "num_local_experts": 32,
      "num_experts_per_tok": 4, "vocab_size": 1024, "sliding_window": 128,
      "layer_types": ["sliding_attention", "full_attention"]})");
  CHECK_THAT(config.flops_for_token(32768), near(2.343e9, 1e-3));
  CHECK_THAT(config.flops_for_token(32768, "window: 0"), near(3.142e9, 1e-3));
}

TEST_CASE("a family's pattern says which layers have its window") {
  const auto windows = [](const std::string& keys) {
    std::string marks;
    for (const Layer& layer : SavedConfig(R"({"num_hidden_layers": 6, )" + keys + "}").model().each_layer)
      marks += layer.window > 0 ? 'w' : '-';
    return marks;
  };
  CHECK(windows(R"("model_type": "mistral")") == "wwwwww");
  CHECK(windows(R"("model_type": "mistral", "sliding_window": null)") == "------");
  CHECK(windows(R"("model_type": "gemma2")") == "w-w-w-");
  CHECK(windows(R"("model_type": "gemma3_text")") == "wwwww-");
  CHECK(windows(R"("model_type": "exaone4", "sliding_window_pattern": "LLLG")") == "www-ww");
  CHECK(windows(R"("model_type": "qwen2", "sliding_window": 32768, "max_window_layers": 4)") == "------");
  CHECK(windows(R"("model_type": "qwen2", "use_sliding_window": true, "max_window_layers": 4)") == "----ww");
}

TEST_CASE("Gemma 4 runs its dense block beside top_k_experts experts") {
  const Model model =
      SavedConfig(
          R"({"model_type": "gemma4_text", "hidden_size": 2816, "num_hidden_layers": 2, "num_attention_heads": 16,
      "num_key_value_heads": 8, "head_dim": 256, "intermediate_size": 2112, "moe_intermediate_size": 704,
      "num_experts": 128, "top_k_experts": 8, "enable_moe_block": true, "vocab_size": 1024})")
          .model();
  CHECK(model.top_k == 8);
  CHECK(model.shared_ffn == 2112);
  CHECK(model.tied);
}

const std::string hybrid_config =
    R"({"model_type": "nemotron_h", "mlp_hidden_act": "relu2", "hidden_size": 2688, "num_hidden_layers": 4,
    "hybrid_override_pattern": "M*ME", "num_attention_heads": 32, "num_key_value_heads": 2, "head_dim": 128,
    "mamba_num_heads": 64, "mamba_head_dim": 64, "ssm_state_size": 128, "n_groups": 8,
    "intermediate_size": 1856, "moe_intermediate_size": 1856, "moe_shared_expert_intermediate_size": 3712,
    "n_routed_experts": 128, "n_shared_experts": 1, "num_experts_per_tok": 6, "vocab_size": 1024})";

TEST_CASE("each layer of a hybrid has only what its letter says") {
  const SavedConfig config(hybrid_config);
  CHECK_THAT(config.model().parameters(), near(2 * 38.71e6 + 23.40e6 + 1297.5e6 + 5.5e6, 1e-3));
  CHECK(config.warning().empty());
  CHECK(model_of(config.with("layers: 8")).expert_layers(0, 8) == 2);
}

TEST_CASE("a result holds all that a config implies, and runs again with or without the file") {
  const SavedConfig config(hybrid_config);
  const nlohmann::json first = cli_json({"run", "-"}, training_of(config.path));
  nlohmann::json scenario = first["scenario"];
  CHECK(cli_json({"run", "-"}, scenario.dump())["jobs"] == first["jobs"]);
  scenario["jobs"][0]["training"]["model"].erase("file");
  CHECK(cli_json({"run", "-"}, scenario.dump())["jobs"] == first["jobs"]);
  // These are the keys that version 0.1.0 stored for this file.
  CHECK_NOTHROW(run(training_of(config.with(
      "layers: 4, hidden: 2688, heads: 32, vocab: 1024, kv_heads: 2, ffn: 1856, head_width: 128, experts: "
      "128, "
      "top_k: 6, expert_ffn: 1856, shared_experts: 1, gated: false, dense_layers: 0, expert_groups: 1, "
      "top_groups: 1"))));
}

TEST_CASE("a config may hold the infinities and NaNs that Python writes") {
  const auto with_keys = [](const std::string& keys) {
    return SavedConfig("{" + keys + "," + hybrid_config.substr(1));
  };
  const SavedConfig config = with_keys(
      R"("time_step_limit": [-Infinity, Infinity], "_name_or_path": "a \" NaN \\", "dropout": NaN)");
  CHECK(config.model().parameters() == SavedConfig(hybrid_config).model().parameters());
  CHECK(config.warning().empty());
  CHECK_THROWS_WITH(with_keys(R"("moe_latent_size": Infinity)").model(),
                    has("moe_latent_size") && has("Infinity"));
}

TEST_CASE("what closim cannot read in a config is named") {
  const auto config = [](const std::string& keys) {
    return SavedConfig(
        R"({"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 10,)"
        "\n" +
        keys + "}");
  };
  CHECK(config(R"("model_type": "llama", "rope_theta": 10000, "eos_token_id": [1, 2])").warning().empty());
  CHECK_THAT(config(R"("model_type": "novel")").warning(), has("'novel'") && has("parameters"));
  CHECK_THAT(config(R"("model_type": "llama", "num_loops": 4)").warning(), has("'num_loops'"));
  CHECK_THAT(config(R"("model_type": "llama", "share_layers": true)").warning(), has("'share_layers'"));
  CHECK_THAT(config(R"("model_type": "mpt", "attn_config": {"kv_n_heads": 2, "window": 9})").warning(),
             has("'attn_config.window'"));
  CHECK_THAT(config(R"("model_type": "olmo3", "layer_types": ["conv", "conv"])").warning(), has("'conv'"));
  CHECK_THAT(SavedConfig(R"({"model_type": "llama"})").warning(), has("default of 32"));
  CHECK_THROWS_WITH(config(R"("model_type": "novel", "num_experts": 8)").model(), has("top_k"));
  CHECK_THROWS_WITH(config(R"("model_type": "llama", "head_dim": 1.5)").model(),
                    has("config.json:2") && has("head_dim"));
}

}  // namespace

}  // namespace closim::tests
