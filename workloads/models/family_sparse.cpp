// Families with sparse attention: a small indexer scores all keys, and a token attends to the best of them.

#include "workloads/models/families.hpp"

namespace closim::inline models {
namespace {

std::string sparse_layer(std::uint64_t keys, std::uint32_t heads, std::uint32_t width) {
  return fmt::format("sparse_keys: {}, index_heads: {}, index_width: {}", keys, heads, width);
}

}  // namespace

// A layer may take the choice of the layer before, and then has no indexer.
void read_deepseek_indexer(ConfigFile& config, ModelDraft& model) {
  model.set("sparse_keys", config.find({"index_topk"}));
  model.set("index_heads", config.find({"index_n_heads"}));
  model.set("index_width", config.find({"index_head_dim"}));
  marked(config, model, "layer_types", {}, {"deepseek_sparse_attention"}, {});
  const std::uint32_t period = std::max(config.count("index_topk_freq"), 1U);
  const std::uint32_t offset = config.count("index_skip_topk_offset", 2);
  const std::string letters = config.text("index_topk_pattern");
  const LayerTest borrows = [&](std::uint32_t i) {
    return letters.empty() ? i >= offset && (i + 1 - offset) % period != 0
                           : letters[i % letters.size()] == 'S';
  };
  model.set_layers(marked(config, model, "indexer_types", {"shared"}, {"full"}, borrows), "index_heads: 0");
}

// Every layer has a window, and one vector serves as key and value. Most also read compressed keys: a choice
// of those for each 4 tokens, or all of those for each 128. Compressing takes 4 or 2 more such matrices.
void read_deepseek_v4(ConfigFile& config, ModelDraft& model) {
  model.set("q_rank", config.find({"q_lora_rank"}));
  model.set("output_rank", config.find({"o_lora_rank"}));
  model.set("output_groups", config.find({"o_groups"}));
  model.set("window", config.find({"sliding_window"}));
  model.set("kv_matrices", 1);
  const auto compressed = [&](std::string_view type, std::string_view ratio, const LayerTest& otherwise) {
    return marked(config, model, "layer_types", {type},
                  {"sliding_attention", "compressed_sparse_attention", "heavily_compressed_attention"},
                  marked(config, model, "compress_ratios", {ratio}, {"0", "4", "128"}, otherwise));
  };
  const LayerTest usually_light = [](std::uint32_t i) { return i > 2 && i % 2 == 1; };
  model.set_layers(compressed("compressed_sparse_attention", "4", usually_light),
                   fmt::format("compression: {}, kv_matrices: 5, {}",
                               config.count("compress_rates.compressed_sparse_attention", 4),
                               sparse_layer(config.count("index_topk"), config.count("index_n_heads"),
                                            config.count("index_head_dim"))));
  model.set_layers(compressed("heavily_compressed_attention", "128", std::not_fn(usually_light)),
                   fmt::format("compression: {}, kv_matrices: 3",
                               config.count("compress_rates.heavily_compressed_attention", 128)));
  // These layers pick their experts by a hash of the token, which changes no size.
  config.find({"num_hash_layers"});
}

// Here intermediate_size is an expert's width, and the indexer chooses whole blocks of keys.
void read_minimax_m3(ConfigFile& config, ModelDraft& model) {
  if (model.get("expert_ffn") == 0) model.set("expert_ffn", model.get("ffn"));
  model.set("ffn", config.count("dense_intermediate_size", 12288));
  const auto count = [&](std::string_view key, std::string_view older, std::uint32_t otherwise) {
    return config.find({fmt::format("sparse_attention_config.sparse_{}", older), key}).value_or(otherwise);
  };
  const std::uint64_t keys = std::uint64_t{count("index_topk_blocks", "topk_blocks", 16)} *
                             count("index_block_size", "block_size", 128);
  // The nearest block is one of those chosen, and transformers reads none of the next three keys.
  count("index_local_blocks", "local_block", 1);
  config.flag("sparse_attention_config.use_sparse_attention");
  config.list("sparse_attention_config.sparse_disable_index_value");
  config.text("sparse_attention_config.sparse_score_type");
  const LayerTest sparse =
      marked(config, model, "sparse_attention_config.sparse_attention_freq", {"1"}, {"0"}, last_of_every(0));
  model.set_layers(marked(config, model, "layer_types", {"minimax_m3_sparse"}, {"full_attention"}, sparse),
                   sparse_layer(keys, count("index_n_heads", "num_index_heads", 4),
                                count("index_head_dim", "index_dim", 128)));
}

}  // namespace closim::inline models
