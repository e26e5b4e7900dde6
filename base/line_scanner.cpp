#include "base/line_scanner.hpp"

#include <charconv>

#include "base/input_file.hpp"

namespace closim::inline base {

LineScanner::LineScanner(TextStream& stream) : stream_(&stream), source_(stream.path().string()) {}

bool LineScanner::next_line() {
  if (text_.empty() && stream_ != nullptr) {
    text_ = stream_->next_lines();
    line_ = {};
    rest_ = {};
  }
  if (text_.empty()) return false;
  line_ = text_.substr(0, text_.find('\n'));
  text_.remove_prefix(std::min(line_.size() + 1, text_.size()));
  rest_ = line_;
  ++number_;
  skip_blanks();
  return true;
}

void LineScanner::skip_blanks() {
  while (!rest_.empty() && (rest_.front() == ' ' || rest_.front() == '\t')) rest_.remove_prefix(1);
}

bool LineScanner::take(std::string_view word) {
  if (!rest_.starts_with(word)) return false;
  rest_.remove_prefix(word.size());
  skip_blanks();
  return true;
}

bool LineScanner::skip_past(std::string_view word) {
  const std::size_t place = rest_.find(word);
  if (place == std::string_view::npos) return false;
  rest_.remove_prefix(place);
  return take(word);
}

std::string_view LineScanner::take_word() {
  const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t"));
  take(word);
  return word;
}

std::optional<std::uint64_t> LineScanner::take_number(int base) {
  const bool prefixed = base == 16 && (rest_.starts_with("0x") || rest_.starts_with("0X"));
  std::uint64_t number = 0;
  const auto [end, error] =
      std::from_chars(rest_.data() + (prefixed ? 2 : 0), rest_.data() + rest_.size(), number, base);
  if (error != std::errc()) return std::nullopt;
  take({rest_.data(), end});
  return number;
}

std::optional<std::string_view> LineScanner::take_until(char end) {
  const std::size_t place = rest_.find(end);
  if (place == std::string_view::npos) return std::nullopt;
  const std::string_view taken = rest_.substr(0, place);
  take(rest_.substr(0, place + 1));
  return taken;
}

Location LineScanner::where() const {
  return {source_, std::max(number_, 1), static_cast<int>(line_.size() - rest_.size()) + 1};
}

}  // namespace closim::inline base
