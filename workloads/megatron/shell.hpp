// As much of a shell as it takes to find the flags in a launch script. No command is run.
#pragma once

#include "base/assert.hpp"
#include "base/diagnostics.hpp"
#include "base/text.hpp"

namespace closim::megatron {

struct ShellCommand {
  // What follows it: a line's end or a semicolon, &&, ||, or the parenthesis after the patterns of a case.
  enum class End : std::uint8_t { plain, and_then, or_else, patterns };

  // The items of an array stay in one word with its name, as in "ARGS=(--a 1 --b)".
  std::vector<std::string> words;
  End end = End::plain;
};

// Throws an InputError if a quote or a parenthesis is never closed.
std::vector<ShellCommand> split_commands(std::string_view script, const std::string& source);

// The place after the quote, $(...) or ${...} that opens at `start`, or npos if it is never closed.
std::size_t end_of_nested(std::string_view text, std::size_t start);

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

// The expanded text of the last command that has flags of Megatron-LM, or else of the variables that do. What
// depends on a command's output or on a test of a file carries the mark `unknown_text`. Lines that start with
// a flag count as one command.
std::string launch_command(std::string_view script, const std::string& source);

}  // namespace closim::megatron
