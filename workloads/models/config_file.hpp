// The language model's part of a Hugging Face config.json. It remembers which keys were asked for, so that
// the others can be named to the user.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/diagnostics.hpp"
#include "base/text.hpp"

namespace closim::inline models {

// A key may reach into objects and lists, as in `block_configs.3.ffn.ffn_mult`.
class ConfigFile {
 public:
  // What a family's configuration class takes for the keys that a file leaves out. True is 1.
  using Defaults = std::map<std::string_view, std::uint32_t>;

  ConfigFile(std::filesystem::path path, const Location& named_at);

  void assume(Defaults defaults) { defaults_ = std::move(defaults); }
  // Whether the language model is one part of the file, as in a model that also reads images.
  [[nodiscard]] bool is_nested() const { return config_ != whole_.get(); }
  // The file's other parts, such as `vision_config`.
  [[nodiscard]] Names other_parts() const;
  // Whether the file itself has any of the keys.
  [[nodiscard]] bool states(const Names& spellings) const;

  // The first of the spellings that has a value. A null in the file hides the default.
  std::optional<std::uint32_t> find(const Names& spellings);
  std::uint32_t count(std::string_view key, std::uint32_t otherwise = 0) {
    return find({key}).value_or(otherwise);
  }
  bool flag(std::string_view key) { return count(key) > 0; }
  std::optional<double> number(std::string_view key);
  // Each is empty if the key holds something else.
  std::string text(std::string_view key);
  std::vector<std::string> list(std::string_view key);

  // The keys that nothing asked for and that may bear on the model's shape.
  [[nodiscard]] std::vector<std::string> unread() const;

  [[noreturn]] void fail(std::string_view key, const std::string& message) const;

 private:
  [[nodiscard]] const nlohmann::json* at(std::string_view key) const;
  [[nodiscard]] std::uint32_t whole_number(std::string_view key, const nlohmann::json& value) const;

  std::filesystem::path path_;
  std::shared_ptr<const nlohmann::json> whole_;
  const nlohmann::json* config_;
  std::string_view nested_in_;
  Defaults defaults_;
  std::set<std::string, std::less<>> asked_;
};

}  // namespace closim::inline models
