#include "workloads/models/config_file.hpp"

#include "base/input_file.hpp"
#include "base/json_file.hpp"

namespace closim::inline models {
namespace {

using nlohmann::json;

constexpr double largest_count = 1e9;

// Whether the key has one of the blank-separated words. A word that ends in * may go on.
bool has_word(const std::string& key, std::string_view words) {
  std::string padded = '_' + lowercase(key) + '_';
  std::ranges::replace(padded, '.', '_');
  return std::ranges::any_of(split(words, ' '), [&](std::string_view word) {
    const std::string wanted =
        word.ends_with('*') ? fmt::format("_{}", word.substr(0, word.size() - 1)) : fmt::format("_{}_", word);
    return padded.find(wanted) != std::string::npos;
  });
}

// Settings of numerics, positions, training, text generation and storage.
constexpr std::string_view harmless_words =
    "eps* drop* pdrop layerdrop init* rope rotary alibi bias norm layernorm rmsnorm ln scal* mscale dtype "
    "fp32 cache quant* compression_config version architectures auto_map name_or_path position* length len "
    "n_ctx loss jitter softcap* multiplier* alpha beta limit clip act activation* scoring id ids token_index "
    "id2label label2id summary task_specific_params beam* top_p temperature penalty return output_attentions "
    "output_hidden_states logits pretraining_tp ep_size seed time_step conv kernel* impl* flash* softmax "
    "upcast parallel residual mtp overlap sink chunk_size interleave pad bound normalize renormalize";
constexpr std::string_view shape_words =
    "layer* block* pattern head* dim hidden attention attn kv window chunk* sparse linear mamba ssm gate* "
    "ffn mlp moe expert* shared encoder tie*";

// A whole number or a list may be any size. Any other value counts only if its name is of a layer's part.
bool may_change_shape(const std::string& key, const json& value) {
  if (value.empty() || value == false || value == 0 || key == "top_k" || has_word(key, harmless_words))
    return false;
  return value.is_structured() || (value.is_number_integer() && value > 1) || has_word(key, shape_words);
}

const json* child(const json& parent, std::string_view name) {
  if (parent.is_array()) {
    const auto index = static_cast<std::size_t>(std::strtoul(std::string(name).c_str(), nullptr, 10));
    return index < parent.size() ? &parent[index] : nullptr;
  }
  const auto found = parent.find(name);
  return found == parent.end() ? nullptr : &*found;
}

}  // namespace

ConfigFile::ConfigFile(std::filesystem::path path, const Location& named_at)
    : path_(std::move(path)),
      whole_(std::make_shared<json>(read_json_file(path_, named_at))),
      config_(whole_.get()) {
  if (!whole_->is_object()) fail({}, "there is no num_hidden_layers; name a model's config.json");
  // Qwen's Omni models nest theirs twice.
  for (const std::string_view key : {"thinker_config", "text_config", "llm_config", "language_config"}) {
    if (const json* const part = child(*config_, key); part != nullptr && part->is_object()) {
      config_ = part;
      nested_in_ = key;
    }
  }
}

Names ConfigFile::other_parts() const {
  Names parts;
  for (const std::string_view key : {"vision_config", "audio_config"}) {
    if (const json* const part = child(*whole_, key); part != nullptr && !part->empty()) parts.push_back(key);
  }
  return parts;
}

const json* ConfigFile::at(std::string_view key) const {
  const json* value = config_;
  for (const std::string_view name : split(key, '.'))
    value = value != nullptr ? child(*value, name) : nullptr;
  // The whole model's file may say these for its language model.
  return value == nullptr && (key == "model_type" || key == "tie_word_embeddings") ? child(*whole_, key)
                                                                                   : value;
}

bool ConfigFile::states(const Names& spellings) const {
  return std::ranges::any_of(spellings, [this](std::string_view key) { return at(key) != nullptr; });
}

std::uint32_t ConfigFile::whole_number(std::string_view key, const json& value) const {
  // Some families repeat a number for each layer.
  const bool repeated = value.is_array() && !value.empty() &&
                        std::ranges::all_of(value, [&](const json& item) { return item == value.front(); });
  const json& one = repeated ? value.front() : value;
  const double number = one.is_number() ? one.get<double>() : one == true ? 1 : one == false ? 0 : -1;
  if (number < 0 || number > largest_count || number != std::floor(number))
    fail(key, fmt::format("{} is {}; make it a whole number, up to a billion", key, quote(value.dump())));
  return static_cast<std::uint32_t>(number);
}

std::optional<std::uint32_t> ConfigFile::find(const Names& spellings) {
  for (const std::string_view key : spellings) asked_.emplace(key);
  for (const std::string_view key : spellings) {
    const json* const value = at(key);
    if (value != nullptr && !value->is_null() && *value != "auto") return whole_number(key, *value);
  }
  for (const std::string_view key : spellings) {
    if (defaults_.contains(key) && at(key) == nullptr) return defaults_.at(key);
  }
  return std::nullopt;
}

std::optional<double> ConfigFile::number(std::string_view key) {
  asked_.emplace(key);
  const json* const value = at(key);
  if (value == nullptr || value->is_null()) return std::nullopt;
  if (!value->is_number() || std::abs(value->get<double>()) > largest_count)
    fail(key, fmt::format("{} is {}; make it a number, up to a billion", key, quote(value->dump())));
  return value->get<double>();
}

std::string ConfigFile::text(std::string_view key) {
  const json* const value = at(key);
  if (value == nullptr || !value->is_string()) return {};
  asked_.emplace(key);
  return value->get<std::string>();
}

std::vector<std::string> ConfigFile::list(std::string_view key) {
  const json* const value = at(key);
  if (value == nullptr || !value->is_array()) return {};
  asked_.emplace(key);
  std::vector<std::string> items;
  for (const json& item : *value) items.push_back(item.is_string() ? item.get<std::string>() : item.dump());
  return items;
}

std::vector<std::string> ConfigFile::unread() const {
  std::vector<std::string> keys;
  const auto check = [&](const std::string& key, const json& value) {
    if (!asked_.contains(key) && may_change_shape(key, value)) keys.push_back(key);
  };
  const Names parts = other_parts();
  for (const auto& [key, value] : config_->items()) {
    const auto inside = asked_.lower_bound(key + '.');
    if (value.is_object() && inside != asked_.end() && inside->starts_with(key + '.')) {
      for (const auto& [inner_key, inner] : value.items()) check(fmt::format("{}.{}", key, inner_key), inner);
    } else if (std::ranges::find(parts, key) == parts.end()) {
      check(key, value);
    }
  }
  return keys;
}

// The parser keeps no places, so this looks for the key in the text.
void ConfigFile::fail(std::string_view key, const std::string& message) const {
  const std::string text = read_text_file(path_, {path_.string()});
  const std::size_t start = is_nested() ? text.find(fmt::format("\"{}\"", nested_in_)) : 0;
  const std::size_t found = text.find(fmt::format("\"{}\"", key.substr(0, key.find('.'))), start);
  const std::string before = text.substr(0, key.empty() || found == std::string::npos ? 0 : found);
  throw InputError({path_.string(), static_cast<int>(std::ranges::count(before, '\n')) + 1, 1}, message);
}

}  // namespace closim::inline models
