// Families whose layers differ in their windows, chunks or heads.

#include "workloads/models/families.hpp"

namespace closim::inline models {
namespace {

// The last layers may reuse the keys and values of earlier ones, and spend the saving on a wider block.
void read_gemma4_sharing(ConfigFile& config, ModelDraft& model) {
  const std::uint32_t sharing = config.count("num_kv_shared_layers");
  const std::string wider =
      config.flag("use_double_wide_mlp") ? fmt::format(", ffn: {}", 2 * model.get("ffn")) : "";
  model.set_layers([&](std::uint32_t i) { return i + sharing >= model.layers(); }, "kv_matrices: 0" + wider);
}

// The scenario keys of one entry of block_configs.
std::string nemotron_nas_block(ConfigFile& config, const ModelDraft& model, std::uint32_t index) {
  const auto key = [&](std::string_view name) { return fmt::format("block_configs.{}.{}", index, name); };
  const double hidden = model.get("hidden");
  // The width is two thirds of the multiple, rounded up to 256.
  double ffn =
      std::ceil(std::floor(2 * config.number(key("ffn.ffn_mult")).value_or(0) * hidden / 3) / 256) * 256;
  // One square matrix may stand in for either half. It is as large as a gated block a third as wide.
  const bool square_ffn = config.flag(key("ffn.replace_with_linear"));
  const bool square_attention = config.flag(key("attention.replace_with_linear"));
  if (square_ffn || config.flag(key("ffn.no_op"))) ffn = 0;
  ffn += ((square_ffn ? 1 : 0) + (square_attention ? 1 : 0)) * hidden / 3;
  const std::uint32_t sharing = config.count(key("attention.n_heads_in_group"));
  if (sharing == 0 || square_attention || config.flag(key("attention.no_op")))
    return fmt::format("attention: none, ffn: {:.0f}", ffn);
  const std::uint32_t window = config.count(key("attention.window_length"));
  return fmt::format("kv_heads: {}, ffn: {:.0f}{}", model.get("heads") / sharing, ffn,
                     window > 0 ? fmt::format(", window: {}", window) : "");
}

}  // namespace

void read_gpt_neo(ConfigFile& config, ModelDraft& model) {
  config.list("attention_types");  // a short form of attention_layers
  set_window(model, config.count("window_size"),
             marked(config, model, "attention_layers", {"local"}, {"global"}, last_of_every(2)));
}

void read_gpt_oss(ConfigFile& config, ModelDraft& model) {
  read_windows(config, model);
  model.set_flag("expert_bias", true);
}

void read_qwen2_moe_windows(ConfigFile& config, ModelDraft& model) {
  const std::uint32_t window = config.count("sliding_window");
  const std::uint32_t end = config.count("max_window_layers");
  set_window(model, config.flag("use_sliding_window") ? window : 0,
             marked(config, model, "layer_types", {"sliding_attention"}, {"full_attention"},
                    [end](std::uint32_t i) { return i % 2 == 0 && i < end; }));
}

// Here intermediate_size is an expert's width. The layers without rotary positions see the whole sequence.
void read_llama4(ConfigFile& config, ModelDraft& model) {
  model.set("expert_ffn", model.get("ffn"));
  model.set("ffn", config.find({"intermediate_size_mlp"}));
  LayerTest chunked = std::not_fn(last_of_every(config.count("no_rope_layer_interval")));
  chunked = marked(config, model, "no_rope_layers", {"1"}, {"0"}, chunked);
  chunked = marked(config, model, "layer_types", {"chunked_attention"}, {"full_attention"}, chunked);
  model.set("chunk", config.find({"attention_chunk_size"}));
  model.set_layers(std::not_fn(chunked), "chunk: 0");
}

// Full layers have wider heads, and the last layer is always one. Experts run beside the dense block.
void read_gemma4(ConfigFile& config, ModelDraft& model) {
  const LayerTest listed_as_sliding = sliding_layers(config, model);
  const LayerTest sliding = [&](std::uint32_t i) { return listed_as_sliding(i) && i + 1 < model.layers(); };
  model.set("window", config.find({"sliding_window"}));
  std::string full =
      fmt::format("window: 0, head_width: {}", config.count("global_head_dim", model.get("head_width")));
  const auto kv_heads = config.find({"num_global_key_value_heads"});
  if (config.flag("attention_k_eq_v"))
    full += fmt::format(", kv_matrices: 1, kv_heads: {}", kv_heads.value_or(model.get("kv_heads")));
  model.set_layers(std::not_fn(sliding), full);
  read_gemma4_sharing(config, model);
  if (config.flag("enable_moe_block")) {
    read_experts(config, model);
    model.set_shared_experts(model.get("ffn"));
  }
  if (config.text("use_bidirectional_attention") == "all")
    model.note("closim takes attention as causal, whatever use_bidirectional_attention says");
  config.find({"vocab_size_per_layer_input"});
  if (config.states({"hidden_size_per_layer_input"}) && config.count("hidden_size_per_layer_input") > 0)
    model.note("closim leaves out the table of each layer's own embeddings (hidden_size_per_layer_input)");
}

// Keys are wider than values, and sliding layers have twice the key and value heads.
void read_mimo_v2(ConfigFile& config, ModelDraft& model) {
  model.set("head_width", config.find({"v_head_dim"}));
  model.set("key_width", config.find({"head_dim"}));
  LayerTest sliding = [](std::uint32_t i) { return i > 0 && (i + 1) % 6 != 0; };
  sliding = marked(config, model, "hybrid_layer_pattern", {"1"}, {"0"}, sliding);
  sliding = marked(config, model, "layer_types", {"sliding_attention"}, {"full_attention"}, sliding);
  set_window(model, config.find({"sliding_window", "sliding_window_size"}).value_or(0), sliding);
  model.set_layers(sliding, fmt::format("heads: {}, kv_heads: {}, key_width: {}, head_width: {}",
                                        config.count("swa_num_attention_heads", model.get("heads")),
                                        config.count("swa_num_key_value_heads", 2 * model.get("kv_heads")),
                                        config.count("swa_head_dim", model.get("key_width")),
                                        config.count("swa_v_head_dim", model.get("head_width"))));
}

// A search gave each layer a shape of its own.
void read_nemotron_nas(ConfigFile& config, ModelDraft& model) {
  std::vector<std::string> blocks = config.list("block_configs");
  blocks.resize(std::min<std::size_t>(blocks.size(), model.layers()));
  for (std::uint32_t i = 0; i < blocks.size(); ++i) blocks[i] = nemotron_nas_block(config, model, i);
  for (const std::string& keys : std::set(blocks.begin(), blocks.end()))
    model.set_layers([&](std::uint32_t i) { return blocks[i % blocks.size()] == keys; }, keys);
}

}  // namespace closim::inline models
