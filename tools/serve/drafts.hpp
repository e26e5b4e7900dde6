// The scenarios that the explorer's page sends: a draft is a scenario's text as the user has edited it.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "sim/scenario/scenario.hpp"

namespace closim::serve {

struct Draft {
  std::string text;
  std::string name;  // of the scenario, if its text gives none
  std::string
      origin;  // the file or example that it was opened from, as a command names it; none for a lesson
  std::string origin_text;  // as it was then

  static Draft from(const Json& json);
  // By which errors name it. That is also its name once it is saved.
  [[nodiscard]] std::string label() const { return name + ".yaml"; }
};

// Opens drafts so that they read no file outside the folder of the scenario that the server was started with.
class DraftReader {
 public:
  // `file` is empty for a built-in example.
  explicit DraftReader(const std::filesystem::path& file)
      : file_(file.empty() ? file : absolute(file).lexically_normal()) {}

  [[nodiscard]] ScenarioSource open(const Draft& draft) const;
  // Its text with each KEY=VALUE applied, as --set would. Comments are lost.
  [[nodiscard]] std::string with_settings(const Draft& draft, const std::vector<std::string>& settings) const;
  // The `command` that runs it, and whether it must be saved first (`after_saving`). That is not needed if
  // its origin, with a --set for each difference, will do. `inputs` are the files that it reads.
  [[nodiscard]] Json command_for(std::string_view verb, const Draft& draft,
                                 std::span<const std::filesystem::path> inputs, std::string_view flags) const;
  // Whether any of these is a file other than the scenario's own.
  [[nodiscard]] bool names_files(std::span<const std::filesystem::path> inputs) const;

 private:
  std::filesystem::path file_;
};

}  // namespace closim::serve
