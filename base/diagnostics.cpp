#include "base/diagnostics.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <utility>

namespace closim {

namespace {

std::string lines_of(const std::vector<Problem>& problems, bool cut_short) {
  std::string text;
  for (const Problem& problem : problems)
    text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", problem.where.text(), problem.message);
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

void add_once(Warnings& warnings, std::string warning) {
  if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(std::move(warning));
}

}  // namespace closim
