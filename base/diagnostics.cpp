#include "base/diagnostics.hpp"

#include <fmt/core.h>

namespace closim {

std::string Location::text() const {
  return line == 0 ? source : fmt::format("{}:{}:{}", source, line, column);
}

InputError::InputError(const Location& where, const std::string& message)
    : std::runtime_error(fmt::format("{}: {}", where.text(), message)) {}

}  // namespace closim
