// Reads the keys that many families of config.json share, under each of their spellings.
#pragma once

#include "workloads/models/config_file.hpp"
#include "workloads/models/model_draft.hpp"

namespace closim::inline models {

// The spellings of the sizes that every model has. The first is the usual one.
struct SizeKey {
  std::string_view name;  // in a scenario
  Names spellings;
  bool required = false;
};
const std::vector<SizeKey>& size_keys();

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

}  // namespace closim::inline models
