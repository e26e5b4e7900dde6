#include "tools/report/table.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "base/assert.hpp"
#include "base/text.hpp"

namespace closim::inline report {
namespace {

constexpr std::size_t line_width = 100;

// UTF-8's continuation bytes take no room.
std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80U; }));
}

}  // namespace

Table Table::without_empty_columns() const {
  CLOSIM_ASSERT(!rows_.empty());
  Table kept("", Cells(rows_.size()));
  kept.targets_ = targets_;
  for (std::size_t column = 0; column < alignment_.size(); ++column) {
    if (std::all_of(rows_.begin() + 1, rows_.end(), [&](const auto& row) { return row.at(column).empty(); }))
      continue;
    kept.alignment_ += alignment_[column];
    for (std::size_t row = 0; row < rows_.size(); ++row) kept.rows_[row].push_back(rows_[row].at(column));
  }
  return kept;
}

std::string Table::text(std::string_view indent) const {
  std::vector<std::size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths.at(column) = std::max(widths.at(column), width_of(row[column]));
    }
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - width_of(row[column]), ' ');
      line += alignment_[column] == 'r' ? padding + row[column] : row[column] + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

std::string wrap(std::string_view paragraph, std::string_view indent) {
  std::string text;
  std::string line;
  for (const std::string_view word : split(paragraph, ' ')) {
    if (!line.empty() && width_of(line) + 1 + width_of(word) > line_width) {
      text += line + '\n';
      line.clear();
    }
    line += line.empty() ? indent : " ";
    line += word;
  }
  return text + line + '\n';
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-./=:,").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return '\'' + boost::replace_all_copy(std::string(word), "'", "'\\''") + '\'';
}

std::string set_flags(const std::vector<std::string>& settings) {
  std::string flags;
  for (const std::string& setting : settings)
    flags.append(flags.empty() ? "--set " : " --set ").append(shell_word(setting));
  return flags;
}

}  // namespace closim::inline report
