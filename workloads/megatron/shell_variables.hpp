// A shell's variables, and the expansion of a word by them. No command is run.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace closim::megatron {

// Marks text that only running the script could tell, such as a command's output.
constexpr char unknown_text = '\1';

class ShellVariables {
 public:
  explicit ShellVariables(std::string source) : source_(std::move(source)) {}

  // An array is its items with blanks between.
  void set(const std::string& name, std::string value);
  [[nodiscard]] std::string get(std::string_view name) const;
  [[nodiscard]] const std::map<std::string, std::string, std::less<>>& all() const { return values_; }

  // Without its quotes.
  std::string expand(std::string_view word, int depth = 0);

 private:
  std::string expand_parameter(std::string_view inside, int depth);
  std::string expand_dollar(std::string_view word, std::size_t& at, int depth);
  void check_size(std::size_t size);

  std::string source_;
  std::map<std::string, std::string, std::less<>> values_;
  std::size_t expanded_ = 0;
};

// The length of the variable's name that the text starts with.
std::size_t name_length(std::string_view text);

}  // namespace closim::megatron
