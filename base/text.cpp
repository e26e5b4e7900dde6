#include "base/text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/nowide/utf/convert.hpp>
#include <cctype>

#include "base/format.hpp"

namespace closim::inline base {
namespace {

constexpr std::size_t longest_quote = 60;

std::string normalized(std::string_view name) {
  std::string letters = lowercase(name);
  std::erase_if(letters, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return letters;
}

// Edits that turn a into b, where swapping two neighbors counts as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

Names split(std::string_view text, char separator) {
  Names parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string prose_list(const Names& items, std::string_view last_word) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? fmt::format(" {} ", last_word) : ", ";
    text += items[i];
  }
  return text;
}

std::string prose_list(const std::vector<std::string>& items, std::string_view last_word) {
  return prose_list(Names(items.begin(), items.end()), last_word);
}

std::string first_few(std::vector<std::string> items) {
  constexpr std::size_t most_listed = 3;
  if (items.size() > most_listed) {
    items[most_listed] = format_count(items.size() - most_listed) + " more";
    items.resize(most_listed + 1);
  }
  return prose_list(items, "and");
}

bool natural_less(std::string_view a, std::string_view b) {
  const auto take_run = [](std::string_view& text) {
    std::string_view run = text.substr(0, std::max<std::size_t>(text.find_first_not_of("0123456789"), 1));
    text.remove_prefix(run.size());
    while (run.size() > 1 && run.front() == '0') run.remove_prefix(1);
    return std::pair(run.size(), run);
  };
  while (!a.empty() && !b.empty()) {
    const auto [a_size, a_run] = take_run(a);
    const auto [b_size, b_run] = take_run(b);
    if (a_run == b_run) continue;
    const bool numbers = std::isdigit(static_cast<unsigned char>(a_run[0])) != 0 &&
                         std::isdigit(static_cast<unsigned char>(b_run[0])) != 0;
    return numbers && a_size != b_size ? a_size < b_size : a_run < b_run;
  }
  return !b.empty();
}

std::string valid_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return std::string(text);
  return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

std::string printable(std::string_view raw) {
  const std::string text = valid_utf8(raw);
  std::string shown;
  shown.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    // U+0080 to U+009F are control characters too.
    const bool wide =
        c == 0xC2 && i + 1 < text.size() && (static_cast<unsigned char>(text[i + 1]) & 0xE0U) == 0x80;
    shown += wide || (std::iscntrl(c) != 0 && c != '\n' && c != '\t') ? '?' : text[i];
    if (wide) ++i;
  }
  return shown;
}

std::string shortened(std::string_view text) {
  std::size_t length = std::min(text.size(), longest_quote);
  // The later bytes of a UTF-8 character start with the bits 10.
  while (length > 0 && length < text.size() && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80)
    --length;
  std::string shown = valid_utf8(text.substr(0, length));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return length < text.size() ? shown + "..." : shown;
}

std::string with_plain_spaces(std::string text) {
  boost::replace_all(text, "\u00a0", " ");
  return text;
}

std::string quote(std::string_view text) { return fmt::format("'{}'", shortened(text)); }

std::optional<std::size_t> find_name(std::string_view name, const Names& names) {
  const std::string wanted = normalized(name);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (normalized(names[i]) == wanted) return i;
  }
  return std::nullopt;
}

std::optional<std::size_t> nearest_name(std::string_view name, const Names& names) {
  const std::string typed = normalized(name.substr(0, longest_quote));
  std::optional<std::size_t> nearest;
  // In half edits. A name of one or two letters is one edit from too many others.
  std::size_t least = typed.size() > 2 ? 2 * (typed.size() / 2) + 1 : 1;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string valid = normalized(names[i]);
    const bool abbreviates =
        std::min(valid.size(), typed.size()) >= 3 &&
        (valid.find(typed) != std::string::npos || typed.find(valid) != std::string::npos);
    std::size_t distance = 2 * edit_distance(typed, valid);
    if (abbreviates) distance = std::min<std::size_t>(distance, valid.starts_with(typed) ? 3 : 4);
    if (distance < least) {
      least = distance;
      nearest = i;
    }
  }
  return nearest;
}

std::string suggest(std::string_view name, const Names& names) {
  const auto nearest = nearest_name(name, names);
  return nearest ? fmt::format("did you mean '{}'?", names[*nearest]) : "use " + prose_list(names);
}

std::string dashed_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  name.erase(0, name.find_first_not_of('-'));
  return name;
}

}  // namespace closim::inline base
