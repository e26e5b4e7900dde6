// Families in which linear attention or Mamba replaces softmax attention in most layers.

#include "workloads/models/families.hpp"

namespace closim::inline models {
namespace {

struct LinearLayer {
  std::uint64_t heads;
  std::uint64_t head_width;
  std::uint64_t key_heads;  // Mamba's groups
  std::uint64_t key_width;  // Mamba's state size
  bool output_gate = true;

  [[nodiscard]] std::string keys() const {
    return fmt::format(
        "attention: linear, heads: {}, head_width: {}, kv_heads: {}, key_width: {}, output_gate: {}", heads,
        head_width, key_heads, key_width, output_gate);
  }
};

LayerTest linear_layers(ConfigFile& config, ModelDraft& model, LayerTest otherwise) {
  for (const std::string_view key : {"layers_block_type", "layer_types"}) {
    otherwise = marked(config, model, key, {"linear_attention", "mamba"}, {"full_attention", "attention"},
                       std::move(otherwise));
  }
  return otherwise;
}

std::uint64_t mamba_width(ConfigFile& config, const ModelDraft& model) {
  return std::uint64_t{model.get("hidden")} * config.count("mamba_expand", 2);
}

// As Bamba and Granite spell it.
LinearLayer mamba2_layer(ConfigFile& config, const ModelDraft& model) {
  const std::uint32_t heads = std::max(config.count("mamba_n_heads", 128), 1U);
  config.find({"mamba_d_head"});
  return {heads, mamba_width(config, model) / heads, config.count("mamba_n_groups", 1),
          config.count("mamba_d_state", 256)};
}

// A letter for each layer: M for Mamba, * for attention, - for a feed-forward block and E for experts.
std::string nemotron_pattern(ConfigFile& config) {
  static const std::map<std::string, char> letters = {{"mamba", 'M'},     {"linear_attention", 'M'},
                                                      {"attention", '*'}, {"full_attention", '*'},
                                                      {"mlp", '-'},       {"moe", 'E'}};
  std::string pattern;
  for (const std::string& type : config.list("layers_block_type"))
    pattern += letters.contains(type) ? letters.at(type) : '?';
  const std::string given = config.text("hybrid_override_pattern");
  if (pattern.empty()) pattern = given;
  if (pattern.empty() || pattern.find_first_not_of("M*-E") != std::string::npos) {
    config.fail(given == pattern ? "hybrid_override_pattern" : "layers_block_type",
                "closim cannot tell each layer's kind; give hybrid_override_pattern one of M, *, - and E "
                "for each layer");
  }
  return pattern;
}

}  // namespace

// Qwen3-Next and Qwen3.5. Their softmax layers are gated too.
void read_gated_delta_net(ConfigFile& config, ModelDraft& model) {
  model.set_flag("output_gate", config.find({"attn_output_gate"}) != 0U);
  const LayerTest full = last_of_every(config.count("full_attention_interval", 4));
  const LinearLayer layer{config.count("linear_num_value_heads", 32),
                          config.count("linear_value_head_dim", 128),
                          config.count("linear_num_key_heads", 16), config.count("linear_key_head_dim", 128)};
  model.set_layers(linear_layers(config, model, std::not_fn(full)), layer.keys());
}

// Its gates are of low rank and too small to count, unless the file says otherwise.
void read_kimi_linear(ConfigFile& config, ModelDraft& model) {
  if (config.flag("mla_use_output_gate")) model.set_flag("output_gate", true);
  const std::uint32_t heads = config.find({"linear_attn_config.num_heads", "linear_num_heads"}).value_or(32);
  const std::uint32_t width = config.find({"linear_attn_config.head_dim", "linear_head_dim"}).value_or(128);
  const LinearLayer layer{heads, width, heads, width, config.flag("linear_attn_config.use_full_rank_gate")};
  const LayerTest usual = config.list("linear_attn_config.full_attn_layers").empty()
                              ? [](std::uint32_t i) { return i == 0 || i % 4 != 0; }
                              : listed(config, "linear_attn_config.kda_layers", 1);
  model.set_layers(linear_layers(config, model, usual), layer.keys());
}

// MiniMax-Text-01 and MiniMax-M1.
void read_lightning_attention(ConfigFile& config, ModelDraft& model) {
  const std::uint32_t heads = std::max(model.get("heads"), 1U);
  const std::uint32_t width =
      model.get("head_width") > 0 ? model.get("head_width") : model.get("hidden") / heads;
  config.find({"block_size"});  // of the kernel's tiles
  const LayerTest usual = marked(config, model, "attn_type_list", {"0"}, {"1"}, last_of_every(2));
  model.set_layers(linear_layers(config, model, usual), LinearLayer{heads, width, heads, width}.keys());
}

// Each layer has only one of the two halves of a transformer's.
void read_nemotron_h(ConfigFile& config, ModelDraft& model) {
  const std::string pattern = nemotron_pattern(config);
  if (model.get("layers") == 0) model.set("layers", static_cast<std::uint32_t>(pattern.size()));
  const auto any_of = [&](std::string_view letters) -> LayerTest {
    return [&pattern, letters](std::uint32_t i) {
      return letters.find(pattern[i % pattern.size()]) != std::string_view::npos;
    };
  };
  config.find({"expand"});  // the heads give the width
  const LinearLayer mamba{config.count("mamba_num_heads", 128), config.count("mamba_head_dim", 64),
                          config.find({"mamba_n_groups", "n_groups"}).value_or(8),
                          config.count("ssm_state_size", 128)};
  model.set_layers(any_of("M"), mamba.keys());
  model.set_layers(any_of("M*"), "ffn: 0");
  model.set_layers(any_of("-E"), "attention: none");
  if (pattern.find('E') == std::string::npos) return;
  read_experts(config, model);
  model.set_layers(any_of("M*-"), "routed: false");
}

// Without experts, only the shared block is left.
void read_granite_hybrid(ConfigFile& config, ModelDraft& model) {
  if (model.get("experts") == 0) model.set("ffn", config.find({"shared_intermediate_size"}));
  model.set_layers(linear_layers(config, model, last_of_every(1)), mamba2_layer(config, model).keys());
}

void read_bamba(ConfigFile& config, ModelDraft& model) {
  model.set_layers(std::not_fn(listed(config, "attn_layer_indices")), mamba2_layer(config, model).keys());
}

// Mamba-1 is like one wide head. The two low-rank matrices of its time step, about 4% of it, are left out.
void read_jamba(ConfigFile& config, ModelDraft& model) {
  const std::uint32_t period = std::max(config.count("attn_layer_period", 8), 1U);
  const std::uint32_t offset = config.count("attn_layer_offset", 4);
  config.find({"mamba_dt_rank"});
  model.set_layers([&](std::uint32_t i) { return i % period != offset; },
                   LinearLayer{1, mamba_width(config, model), 1, config.count("mamba_d_state", 16)}.keys());
}

void read_mamba2(ConfigFile& config, ModelDraft& model) {
  config.find({"expand"});  // the heads give the width
  const LinearLayer mamba{model.get("heads"), model.get("head_width"), config.count("n_groups", 8),
                          config.count("state_size", 128)};
  model.set_layers(last_of_every(1), mamba.keys() + ", ffn: 0");
}

}  // namespace closim::inline models
