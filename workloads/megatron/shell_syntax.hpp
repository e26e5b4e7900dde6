// Splits a shell script into commands and their words. Quotes and variables stay as they are written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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

}  // namespace closim::megatron
