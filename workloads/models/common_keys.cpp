// Reads the keys that many families of config.json share, under each of their spellings.

#include "workloads/models/families.hpp"

namespace closim::inline models {
namespace {

bool is_among(std::string_view name, const Names& names) {
  return std::ranges::find(names, name) != names.end();
}

// Families say it in several ways, and a layer has experts unless one of them says that it does not.
LayerTest expert_layers(ConfigFile& config, ModelDraft& model) {
  const std::uint32_t first = config.find({"first_k_dense_replace", "moe_layer_start_index"}).value_or(0);
  const double last = config.number("moe_layer_end_index").value_or(-1);
  const LayerTest in_step = last_of_every(std::max(
      config.find({"decoder_sparse_step", "interleave_moe_layer_step", "moe_layer_interval"}).value_or(1),
      1U));
  const std::string_view period_key = config.list("moe_layer_freq").empty() ? "moe_layer_freq" : "";
  const std::uint32_t period = std::max(config.find({"expert_layer_period", period_key}).value_or(1), 1U);
  const std::uint32_t offset = config.count("expert_layer_offset");
  const LayerTest dense = listed(config, "mlp_only_layers");
  LayerTest test = [=](std::uint32_t i) {
    return i >= first && (last < 0 || i <= last) && in_step(i) && i % period == offset && !dense(i);
  };
  // A list says it all.
  if (!config.list("moe_layers").empty()) test = listed(config, "moe_layers");
  test = marked(config, model, "moe_layer_freq", {"1"}, {"0"}, test);
  return marked(config, model, "mlp_layer_types", {"sparse", "moe", "hash_moe"}, {"dense"}, test);
}

}  // namespace

const std::vector<SizeKey>& size_keys() {
  static const std::vector<SizeKey> table = {
      {"layers", {"num_hidden_layers", "n_layer", "num_layers", "n_layers"}, true},
      {"hidden", {"hidden_size", "n_embd", "n_embed", "d_model"}, true},
      {"heads", {"num_attention_heads", "n_head", "n_heads", "num_heads"}, true},
      {"kv_heads",
       {"num_key_value_heads", "num_kv_heads", "multi_query_group_num", "attn_config.kv_n_heads"}},
      {"ffn", {"intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size", "ffn_config.ffn_hidden_size"}},
      {"vocab", {"vocab_size", "padded_vocab_size"}, true},
      {"head_width", {"v_head_dim", "head_dim", "attention_head_dim", "kv_channels"}},
  };
  return table;
}

void read_sizes(ConfigFile& config, ModelDraft& model) {
  for (const SizeKey& key : size_keys()) model.set(key.name, config.find(key.spellings));
  if (config.flag("tie_word_embeddings")) model.set_flag("tied", true);
}

void read_multi_query(ConfigFile& config, ModelDraft& model) {
  const bool grouped = config.flag("new_decoder_architecture");
  if (config.flag("multi_query") && !grouped) model.set("kv_heads", 1);
}

LayerTest marked(ConfigFile& config, ModelDraft& model, std::string_view key, const Names& wanted,
                 const Names& others, LayerTest otherwise) {
  CLOSIM_ASSERT(!others.empty());
  std::vector<bool> picks;
  for (const std::string& mark : config.list(key)) {
    picks.push_back(is_among(mark, wanted));
    if (!picks.back() && !is_among(mark, others))
      model.note(
          fmt::format("closim does not know the {} {}, and reads it as {}", key, quote(mark), others[0]));
  }
  if (picks.empty()) return otherwise;
  if (picks.size() < model.get("layers"))
    model.note(fmt::format("{} covers {} of the {} layers, so closim repeats it", key, picks.size(),
                           model.get("layers")));
  return [picks](std::uint32_t i) -> bool { return picks[i % picks.size()]; };
}

LayerTest listed(ConfigFile& config, std::string_view key, std::uint32_t first) {
  const std::vector<std::string> items = config.list(key);
  return [indices = std::set(items.begin(), items.end()), first](std::uint32_t i) {
    return indices.contains(std::to_string(i + first));
  };
}

LayerTest last_of_every(std::uint32_t period) {
  return [period](std::uint32_t i) { return period > 0 && (i + 1) % period == 0; };
}

LayerTest sliding_layers(ConfigFile& config, ModelDraft& model) {
  // The pattern is a period, or letters such as LLLG for three local layers and a global one.
  const std::string letters = config.text("sliding_window_pattern");
  const LayerTest full =
      !letters.empty()
          ? [letters](std::uint32_t i) { return letters[i % letters.size()] == 'G'; }
          : last_of_every(config.find({"sliding_window_pattern", "_sliding_window_pattern"}).value_or(0));
  const std::uint32_t first = config.count("max_window_layers");
  return marked(config, model, "layer_types", {"sliding_attention"}, {"full_attention"},
                [=](std::uint32_t i) { return i >= first && !full(i); });
}

void set_window(ModelDraft& model, std::uint32_t window, const LayerTest& sliding) {
  bool any = false;
  for (std::uint32_t i = 0; i < model.layers(); ++i) any = any || sliding(i);
  if (window == 0 || !any) return;
  model.set("window", window);
  model.set_layers(std::not_fn(sliding), "window: 0");
}

void read_windows(ConfigFile& config, ModelDraft& model) {
  const std::uint32_t window = config.count("sliding_window");
  const bool used = config.find({"use_sliding_window"}) != 0U;
  set_window(model, used ? window : 0, sliding_layers(config, model));
}

void read_latent_attention(ConfigFile& config, ModelDraft& model) {
  model.set("q_rank", config.find({"q_lora_rank"}));
  model.set("kv_rank", config.find({"kv_lora_rank"}));
  model.set("rope_width", config.find({"qk_rope_head_dim"}));
  if (model.get("kv_rank") == 0) return;
  // Here head_dim is the width of the positions, and qk_head_dim a sum of two other keys.
  config.find({"qk_head_dim"});
  model.set("head_width", config.find({"v_head_dim"}));
  if (const auto width = config.find({"qk_nope_head_dim"}); width != model.get("head_width"))
    model.set("key_width", width);
}

void read_experts(ConfigFile& config, ModelDraft& model) {
  const auto experts = config.find({"n_routed_experts", "num_local_experts", "num_experts", "moe_num_experts",
                                    "ffn_config.moe_num_experts"});
  const auto top_k =
      config.find({"num_experts_per_tok", "top_k_experts", "experts_per_token", "num_experts_per_token",
                   "moe_topk", "moe_top_k", "moe_k", "ffn_config.moe_top_k"});
  model.set("experts", experts);
  if (experts == 0U || (!experts && !model.user_gave("experts") && !top_k)) return;
  if (!top_k && !model.user_gave("top_k"))
    config.fail({}, "there is no num_experts_per_tok; give 'top_k' beside 'file'");
  model.set("top_k", top_k);
  model.set("expert_ffn", config.find({"moe_intermediate_size", "expert_intermediate_size"}));
  model.set("expert_hidden", config.find({"moe_latent_size", "routed_expert_hidden_size"}));
  const auto shared =
      config.find({"n_shared_experts", "num_shared_experts", "moe_num_shared_experts", "num_shared_expert"});
  const Names width_keys = {"shared_expert_intermediate_size", "moe_shared_expert_intermediate_size",
                            "shared_intermediate_size", "share_expert_dim"};
  if (const std::uint32_t width = config.find(width_keys).value_or(0); width > 0) {
    model.set_shared_experts(width);
  } else {
    model.set("shared_experts", shared);
  }
  const auto groups = config.find({"n_group", "num_expert_group"});
  const auto top_groups = config.find({"topk_group"});
  if (config.text("topk_method") != "greedy" && groups > 0U) {
    model.set("expert_groups", groups);
    model.set("top_groups", top_groups);
  }
  model.set_expert_layers(expert_layers(config, model));
}

}  // namespace closim::inline models
