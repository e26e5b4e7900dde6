// The families of config.json that closim knows, by their `model_type`. Each row copies a configuration
// class of Hugging Face's transformers library, version 5.17, and each step a part of its modeling file.
#pragma once

#include <array>

#include "workloads/models/common_keys.hpp"

namespace closim::inline models {

using ReadStep = void (*)(ConfigFile&, ModelDraft&);

enum class FeedForward : std::uint8_t { plain, gated };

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
