// A shell's variables, and the expansion of a word by them. No command is run.
#include <charconv>

#include "workloads/megatron/shell.hpp"

namespace closim::megatron {
namespace {

constexpr int deepest_expansion = 32;
constexpr std::size_t most_expanded = 50'000'000;

// Whole numbers with + - * / % and parentheses. Anything else gives NaN.
class Arithmetic {
 public:
  Arithmetic(std::string_view text, const ShellVariables& variables) : rest_(text), variables_(variables) {}

  std::string result() {
    const double value = sum(0);
    return trim(rest_).empty() && std::abs(value) < 0x1p53 ? std::to_string(std::llround(value))
                                                           : std::string(1, unknown_text);
  }

 private:
  char take_one_of(std::string_view marks) {
    rest_ = trim(rest_);
    if (rest_.empty() || marks.find(rest_[0]) == std::string_view::npos) return 0;
    const char mark = rest_[0];
    rest_.remove_prefix(1);
    return mark;
  }

  double sum(int depth) {
    double value = product(depth);
    for (char sign = take_one_of("+-"); sign != 0; sign = take_one_of("+-"))
      value += (sign == '+' ? 1 : -1) * product(depth);
    return value;
  }

  double product(int depth) {
    double value = factor(depth);
    for (char mark = take_one_of("*/%"); mark != 0; mark = take_one_of("*/%")) {
      const double other = factor(depth);
      if (mark == '*') value *= other;
      if (mark == '/') value = std::trunc(value / other);
      if (mark == '%') value = std::fmod(value, other);
    }
    return value;
  }

  double factor(int depth) {
    if (depth < deepest_expansion && take_one_of("(") != 0) {
      const double value = sum(depth + 1);
      return take_one_of(")") != 0 ? value : NAN;
    }
    std::string word(rest_.substr(0, name_length(rest_)));
    rest_.remove_prefix(word.size());
    if (variables_.all().contains(word)) word = variables_.get(word);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return error == std::errc() && *end == '\0' ? static_cast<double>(number) : NAN;
  }

  std::string_view rest_;
  const ShellVariables& variables_;
};

}  // namespace

std::size_t name_length(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }) -
      text.begin());
}

void ShellVariables::check_size(std::size_t size) {
  expanded_ += size;
  if (expanded_ > most_expanded)
    throw InputError({source_, 1, 1},
                     "the script's variables expand to over 50 MB; check that it is the right file");
}

void ShellVariables::set(const std::string& name, std::string value) {
  check_size(value.size());
  values_[name] = std::move(value);
}

std::string ShellVariables::get(std::string_view name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? found->second : "";
}

// What stands between the braces of ${...}.
std::string ShellVariables::expand_parameter(std::string_view inside, int depth) {
  const std::string name(inside.substr(0, name_length(inside)));
  std::string_view rest = inside.substr(name.size());
  if (rest.starts_with("[@]") || rest.starts_with("[*]")) rest.remove_prefix(3);
  if (rest.empty()) return get(name);
  const bool is_set = rest.starts_with(':') ? !get(name).empty() : values_.contains(name);
  if (rest.starts_with(':')) rest.remove_prefix(1);
  if (rest.starts_with('+')) return is_set ? expand(rest.substr(1), depth + 1) : "";
  if (rest.starts_with('-')) return is_set ? get(name) : expand(rest.substr(1), depth + 1);
  if (rest.starts_with('=') && !is_set) set(name, expand(rest.substr(1), depth + 1));
  return rest.starts_with('=') || rest.starts_with('?') ? get(name) : std::string(1, unknown_text);
}

// `at` is just past the dollar, and moves past what it starts.
std::string ShellVariables::expand_dollar(std::string_view word, std::size_t& at, int depth) {
  CLOSIM_ASSERT(at > 0 && word[at - 1] == '$');
  const std::string_view rest = word.substr(at);
  if (!rest.starts_with('{') && !rest.starts_with('(')) {
    const std::size_t length = rest.find_first_of("@*#?") == 0 ? 1 : name_length(rest);
    at += length;
    return get(rest.substr(0, length));
  }
  const std::size_t end = std::min(end_of_nested(word, at), word.size());
  const std::string_view inside = word.substr(at + 1, std::max(end - at, std::size_t{2}) - 2);
  at = end;
  if (rest.starts_with('{')) return expand_parameter(inside, depth);
  if (!inside.starts_with('(')) return {unknown_text};
  const std::string formula = expand(inside, depth + 1);
  return Arithmetic(formula, *this).result();
}

std::string ShellVariables::expand(std::string_view word, int depth) {
  if (depth > deepest_expansion) return {unknown_text};
  std::string text;
  bool quoted = false;
  for (std::size_t at = 0; at < word.size();) {
    const std::size_t before = text.size();
    const char mark = word[at];
    ++at;
    if (mark == '"') {
      quoted = !quoted;
    } else if (mark == '$') {
      text += expand_dollar(word, at, depth);
    } else if (mark == '\\') {
      if (word.substr(at, 1) != "\n") text += word.substr(at, 1);
      ++at;
    } else if (mark == '`' || (mark == '\'' && !quoted)) {
      const std::size_t end = std::min(word.find(mark, at), word.size());
      text += mark == '`' ? std::string_view(&unknown_text, 1) : word.substr(at, end - at);
      at = end + 1;
    } else {
      text += mark;
    }
    check_size(text.size() - before);
  }
  return text;
}

}  // namespace closim::megatron
