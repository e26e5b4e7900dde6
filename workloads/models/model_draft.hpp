// The scenario keys of a model, gathered while its config.json is read.
#pragma once

#include "base/section.hpp"

namespace closim::inline models {

// Picks layers by their index.
using LayerTest = std::function<bool(std::uint32_t)>;

// A key that the user gave beside `file` stays as it is.
class ModelDraft {
 public:
  explicit ModelDraft(Section& model) : model_(model) {}

  // Each replaces an earlier value, unless it has none.
  void set(std::string_view key, std::optional<std::uint32_t> count);
  void set_flag(std::string_view key, bool on) { put(key, on ? "true" : "false"); }
  // What was set, or 0.
  [[nodiscard]] std::uint32_t get(std::string_view key) const;
  [[nodiscard]] bool user_gave(std::string_view key) const { return model_.has(key); }
  // The user's count, or else the file's.
  [[nodiscard]] std::uint32_t layers() const;

  // Adds a layer group. `keys` is YAML, such as "window: 0, kv_heads: 2".
  void set_layers(const LayerTest& test, const std::string& keys);
  void set_expert_layers(const LayerTest& test);
  void set_shared_experts(std::uint32_t width);

  void note(std::string sentence) {
    if (std::ranges::count(notes_, sentence) == 0) notes_.push_back(std::move(sentence));
  }
  // Writes the keys into the scenario, and returns the notes.
  std::vector<std::string> finish();

 private:
  void put(std::string_view key, std::string yaml);
  [[nodiscard]] std::vector<std::uint32_t> layers_where(const LayerTest& test) const;

  Section& model_;
  std::vector<std::pair<std::string_view, std::string>> keys_;
  std::vector<std::string> groups_;
  std::vector<std::string> notes_;
};

}  // namespace closim::inline models
