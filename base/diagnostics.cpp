#include "base/diagnostics.hpp"

#include "base/text.hpp"

namespace closim::inline base {

namespace {

// Starts with the key, unless the sentence names it already.
std::string message_of(const Problem& problem) {
  const auto& [where, message] = problem;
  const std::string& key = where.key;
  const bool named = message.find(quote(key)) != std::string::npos || message.starts_with(key + ' ') ||
                     message.starts_with("unknown " + key + ' ') ||
                     (where.line == 0 && where.source.ends_with(key));
  return key.empty() || named ? message : fmt::format("{}: {}", key, message);
}

std::string lines_of(const std::vector<Problem>& problems, bool cut_short) {
  std::string text;
  for (const Problem& problem : problems)
    text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", problem.where.text(), message_of(problem));
  return cut_short ? text + "\nThere may be more errors; mend these first." : text;
}

}  // namespace

std::string Location::text() const {
  return line == 0 ? source : fmt::format("{}:{}:{}", source, line, column);
}

InputError::InputError(const Location& where, const std::string& message)
    : InputError(std::vector<Problem>{Problem{where, message}}, false) {}

InputError::InputError(std::vector<Problem> problems, bool cut_short)
    : std::runtime_error(lines_of(problems, cut_short)),
      problems_(std::make_shared<const std::vector<Problem>>(std::move(problems))) {}

void Warnings::add(std::string_view code, std::string text, Location where) {
  if (std::ranges::count(*this, text, &Warning::text) == 0)
    push_back({code, std::move(text), std::move(where)});
}

void Warnings::add(const Warnings& others) {
  for (const Warning& other : others) add(other.code, other.text, other.where);
}

bool Warnings::has(std::string_view code) const {
  return std::ranges::count(*this, code, &Warning::code) > 0;
}

std::vector<std::string> Warnings::texts() const {
  std::vector<std::string> all(size());
  std::ranges::transform(*this, all.begin(), &Warning::text);
  return all;
}

namespace {

constexpr std::size_t most_problems = 30;

}  // namespace

void Problems::add(const Problem& problem) {
  const auto is_same = [&](const Problem& other) {
    return other.where.text() == problem.where.text() &&
           (problem.where.line > 0 || other.message == problem.message);
  };
  if (found_.size() < most_problems && std::ranges::none_of(found_, is_same)) found_.push_back(problem);
  if (found_.size() == most_problems) raise();
}

bool Problems::attempt(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const InputError& error) {
    for (const Problem& problem : error.problems()) add(problem);
    return false;
  }
}

void Problems::raise() const {
  if (found_.empty()) return;
  std::vector<Problem> sorted = found_;
  std::ranges::stable_sort(sorted, {}, [](const Problem& problem) {
    return std::tie(problem.where.source, problem.where.line, problem.where.column);
  });
  throw InputError(std::move(sorted), found_.size() == most_problems);
}

}  // namespace closim::inline base
