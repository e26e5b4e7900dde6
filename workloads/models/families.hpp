// The families of config.json that closim knows, by their `model_type`. Each row copies a configuration
// class of Hugging Face's transformers library, version 5.17, and each step a part of its modeling file.
#pragma once

#include "workloads/models/config_file.hpp"
#include "workloads/models/model_draft.hpp"

namespace closim::inline models {

using ReadStep = void (*)(ConfigFile&, ModelDraft&);

enum class FeedForward : std::uint8_t { plain, gated };

// The spellings of the sizes that every model has. The first is the usual one.
struct SizeKey {
  std::string_view name;  // in a scenario
  Names spellings;
  bool required = false;
};
const std::vector<SizeKey>& size_keys();

struct Family {
  Names model_types;
  FeedForward feed_forward;
  // The class's defaults in the order of size_keys(). With 0, a size follows from the others.
  std::array<std::uint32_t, 7> sizes;
  ConfigFile::Defaults defaults = {};  // of its other keys, and the structure that no key names
  std::vector<ReadStep> steps = {};    // after read_sizes()
};

// Null if there is none.
const Family* find_family(std::string_view model_type);

// common_keys.cpp: the keys that many families share.
void read_sizes(ConfigFile& config, ModelDraft& model);
void read_multi_query(ConfigFile& config, ModelDraft& model);
void read_windows(ConfigFile& config, ModelDraft& model);
void read_latent_attention(ConfigFile& config, ModelDraft& model);
void read_experts(ConfigFile& config, ModelDraft& model);

// For a list with a mark for each layer: picks the layers with one of `wanted`. Without the list, it is
// `otherwise`. A mark that is not among `others` either is named in a note.
LayerTest marked(ConfigFile& config, ModelDraft& model, std::string_view key, const Names& wanted,
                 const Names& others, LayerTest otherwise);
// For a list of the indices of layers, which start at `first`.
LayerTest listed(ConfigFile& config, std::string_view key, std::uint32_t first = 0);
// Picks the last of every `period` layers, or none if that is 0.
LayerTest last_of_every(std::uint32_t period);

// Picks the layers whose attention `layer_types` calls sliding, or else those that the family's pattern does.
LayerTest sliding_layers(ConfigFile& config, ModelDraft& model);
void set_window(ModelDraft& model, std::uint32_t window, const LayerTest& sliding);

// family_attention.cpp: layers whose softmax attention differs.
void read_gpt_neo(ConfigFile& config, ModelDraft& model);
void read_gpt_oss(ConfigFile& config, ModelDraft& model);
void read_qwen2_moe_windows(ConfigFile& config, ModelDraft& model);
void read_llama4(ConfigFile& config, ModelDraft& model);
void read_gemma4(ConfigFile& config, ModelDraft& model);
void read_mimo_v2(ConfigFile& config, ModelDraft& model);
void read_nemotron_nas(ConfigFile& config, ModelDraft& model);

// family_sparse.cpp: attention to the keys that an indexer chooses.
void read_deepseek_indexer(ConfigFile& config, ModelDraft& model);
void read_deepseek_v4(ConfigFile& config, ModelDraft& model);
void read_minimax_m3(ConfigFile& config, ModelDraft& model);

// family_linear.cpp: linear attention and Mamba.
void read_gated_delta_net(ConfigFile& config, ModelDraft& model);
void read_kimi_linear(ConfigFile& config, ModelDraft& model);
void read_lightning_attention(ConfigFile& config, ModelDraft& model);
void read_nemotron_h(ConfigFile& config, ModelDraft& model);
void read_granite_hybrid(ConfigFile& config, ModelDraft& model);
void read_bamba(ConfigFile& config, ModelDraft& model);
void read_jamba(ConfigFile& config, ModelDraft& model);
void read_mamba2(ConfigFile& config, ModelDraft& model);

}  // namespace closim::inline models
