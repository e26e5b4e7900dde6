#include "base/csv.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "base/assert.hpp"
#include "base/parse_units.hpp"

namespace closim::inline base {

constexpr std::size_t absent = std::string_view::npos;
constexpr int last_header_line = 1000;

namespace {

// A spreadsheet's errors start with # too, and their rows must not vanish.
bool is_comment(std::string_view line) {
  static const Names errors = {"#REF!", "#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"};
  return line.starts_with('#') &&
         std::ranges::none_of(errors, [&](std::string_view error) { return line.starts_with(error); });
}

bool looks_like_formula(std::string_view text) {
  return text.find_first_of("\t\r") == 0 || trim(text).find_first_of("=+-@") == 0;
}

// As in 1.200 with the mark '.', or 12,000 m with ','.
bool groups_thousands(std::string_view text, char mark) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t first = text.find_first_not_of(digits);
  if (first == 0 || first > 3 || text[first] != mark || text[0] == '0') return false;
  return std::min(text.find_first_not_of(digits, first + 1), text.size()) == first + 4;
}

// The first quote that is not doubled, and that only blanks part from the end of its cell.
std::size_t closing_quote(std::string_view row, std::size_t from, char separator) {
  const std::string_view blanks = separator == '\t' ? " \r" : " \r\t";
  for (std::size_t at = row.find('"', from); at != absent; at = row.find('"', at + 1)) {
    const std::size_t next = row.find_first_not_of(blanks, at + 1);
    if (next == absent || row[next] == separator) return at;
    if (row[at + 1] == '"') ++at;
  }
  return absent;
}

}  // namespace

CsvReader::CsvReader(std::string_view text, std::string source, const Names& required, const Names& optional,
                     int lines_before)
    : rest_(text), lines_read_(lines_before), where_{std::move(source)} {
  for (const Names& names : {required, optional}) {
    for (const std::string_view name : names) columns_.push_back(split(name, '|'));
  }
  while (lines_read_ - lines_before < last_header_line && !rest_.empty()) {
    const std::string_view line = take_line();
    where_.line = lines_read_;
    for (const char separator : {',', ';', '\t', '|'}) {
      separator_ = separator;
      if (split_row(line, false) && take_header(required.size())) return;
    }
  }
  Names wanted;
  for (const Names& spellings : std::span(columns_).first(required.size())) wanted.push_back(spellings[0]);
  throw InputError({where_.source, lines_before + 1, 1},
                   fmt::format("no row names the columns {}; add that header", prose_list(wanted, "and")));
}

bool CsvReader::take_header(std::size_t required) {
  position_.assign(columns_.size(), absent);
  unused_.clear();
  std::string_view repeated;
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const std::string& name = cells_[i].text;
    const auto column = std::ranges::find_if(
        columns_, [&](const Names& spellings) { return find_name(name, spellings).has_value(); });
    if (column != columns_.end()) {
      std::size_t& position = position_[static_cast<std::size_t>(column - columns_.begin())];
      if (position != absent) repeated = column->front();
      position = i;
    } else if (!name.empty()) {
      unused_.push_back(quote(name));
    }
  }
  const auto optional = position_.begin() + static_cast<std::ptrdiff_t>(required);
  if (std::find(position_.begin(), optional, absent) != optional) return false;
  where_.column = 1;
  if (!repeated.empty())
    throw InputError(where_, fmt::format("two columns are named {}; keep one", quote(repeated)));
  header_ = cells_;
  return true;
}

std::string_view CsvReader::take_line() {
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  ++lines_read_;
  return line;
}

// Returns false if a quote stays open. A quoted cell may go on over the next lines.
bool CsvReader::split_row(std::string_view line, bool may_go_on) {
  cells_.clear();
  std::string row(line);
  for (std::size_t start = 0; start <= row.size();) {
    std::size_t end = std::min(row.find(separator_, start), row.size());
    std::string text(trim(std::string_view(row).substr(start, end - start)));
    if (text.starts_with('"')) {
      const std::size_t first = row.find('"', start) + 1;
      std::size_t close = closing_quote(row, first, separator_);
      while (close == absent) {
        if (!may_go_on || rest_.empty()) return false;
        const std::size_t searched = row.size();
        row += '\n';
        row += take_line();
        close = closing_quote(row, searched, separator_);
      }
      end = std::min(row.find(separator_, close), row.size());
      text = boost::replace_all_copy(std::string(trim(std::string_view(row).substr(first, close - first))),
                                     "\"\"", "\"");
    }
    if (text.starts_with('\'') && looks_like_formula(std::string_view(text).substr(1))) text.erase(0, 1);
    cells_.push_back({std::move(text), start});
    start = end + 1;
  }
  return true;
}

void CsvReader::for_each_row(const std::function<void()>& read) {
  Problems problems;
  for (bool more = true; more;) {
    problems.attempt([&] {
      while (next_row()) read();
      more = false;
    });
  }
  problems.raise();
}

void CsvReader::warn_of_unused_columns(Warnings& warnings) const {
  if (unused_.empty()) return;
  warnings.add("unread-columns", fmt::format("These columns of {} are not read: {}.",
                                             std::filesystem::path(where_.source).filename().string(),
                                             prose_list(unused_, "and")));
}

bool CsvReader::next_row() {
  while (!rest_.empty()) {
    const std::string_view line = take_line();
    if (line.empty() || is_comment(trim(line))) continue;
    where_.line = lines_read_;
    if (!split_row(line, true))
      throw InputError({where_.source, where_.line, 1},
                       "a quote in this row is never closed; close it, or remove it");
    while (!cells_.empty() && cells_.back().text.empty()) cells_.pop_back();
    if (cells_.size() > header_.size())
      throw InputError({where_.source, where_.line, static_cast<int>(cells_[header_.size()].start) + 1},
                       fmt::format("this row has {} cells and the header {}; remove the extra '{}'",
                                   cells_.size(), header_.size(), separator_));
    if (!cells_.empty()) return true;
  }
  return false;
}

bool CsvReader::has(std::size_t column) const {
  CLOSIM_ASSERT(column < columns_.size());
  return position_[column] != absent;
}

std::string_view CsvReader::spelling(std::size_t column) const {
  return has(column) ? std::string_view(header_[position_[column]].text) : columns_[column][0];
}

std::string_view CsvReader::cell(std::size_t column) const {
  return position_[column] < cells_.size() ? std::string_view(cells_[position_[column]].text)
                                           : std::string_view();
}

std::string CsvReader::decimal_cell(std::size_t column) {
  std::string text(cell(column));
  if (separator_ == ',' && groups_thousands(text, ',')) std::erase(text, ',');
  if (separator_ != ';') return text;
  if (groups_thousands(text, '.'))
    throw InputError(
        where(column),
        fmt::format("{} could be thousands or a decimal; write it without the point, or with a decimal comma",
                    quote(text)));
  std::ranges::replace(text, ',', '.');
  return text;
}

const Location& CsvReader::where(std::size_t column) {
  CLOSIM_ASSERT(column < columns_.size());
  const std::size_t end = cells_.empty() ? 0 : cells_.back().start + cells_.back().text.size();
  where_.column =
      static_cast<int>(position_[column] < cells_.size() ? cells_[position_[column]].start : end) + 1;
  where_.key = columns_[column][0];
  return where_;
}

std::optional<Duration> CsvReader::date_cell(std::size_t column) {
  const std::string_view text = cell(column);
  const bool is_date = text.find('/') != std::string_view::npos || std::ranges::count(text, '-') > 1 ||
                       std::ranges::count(text, '.') > 1;
  const std::optional<Duration> date = is_date ? parse_date(text) : std::nullopt;
  if (text.empty() || (is_date && !date))
    throw InputError(
        where(column),
        fmt::format("{} is no time that closim reads; write seconds, or a date like 2026-03-02T14:30:00",
                    quote(text)));
  if (has_dates_.value_or(is_date) != is_date)
    throw InputError(where(column), "some rows have dates and others seconds; write all in one way");
  has_dates_ = is_date;
  return date;
}

std::string csv_text(std::string_view text) {
  std::string cell = (looks_like_formula(text) ? "'" : "") + std::string(text);
  if (cell.find_first_of(",;\"\n\r\t") == std::string::npos) return cell;
  return '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
}

}  // namespace closim::inline base
