#include "base/problems.hpp"

namespace closim::inline base {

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
