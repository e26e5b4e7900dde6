// Reads text line by line and word by word, and tracks the line and column for error messages.
#pragma once

#include "base/diagnostics.hpp"

namespace closim::inline base {

class TextStream;

// The take functions skip blanks, and consume nothing if they fail.
class LineScanner {
 public:
  // `text` must outlive the scanner.
  LineScanner(std::string_view text, std::string source) : text_(text), source_(std::move(source)) {}

  // The views that it returns are then valid only until the next line.
  explicit LineScanner(TextStream& stream);

  bool next_line();
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] int line_number() const { return number_; }

  bool take(std::string_view word);
  // Moves past the word's next occurrence in the line.
  bool skip_past(std::string_view word);
  std::string_view take_word();
  // Hexadecimal numbers may start with 0x.
  std::optional<std::uint64_t> take_number(int base = 10);
  std::optional<std::string_view> take_until(char end);

  [[nodiscard]] Location where() const;
  [[noreturn]] void fail(const std::string& message) const { throw InputError(where(), message); }

 private:
  void skip_blanks();

  TextStream* stream_ = nullptr;
  std::string_view text_;
  std::string source_;
  std::string_view line_;
  std::string_view rest_;
  int number_ = 0;
};

}  // namespace closim::inline base
