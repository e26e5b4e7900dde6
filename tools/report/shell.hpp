// Text that a shell takes as it is.
#pragma once

#include "base/standard.hpp"

namespace closim::inline report {

std::string shell_word(std::string_view word);

// --set and each KEY=VALUE.
std::string set_flags(const std::vector<std::string>& settings);

}  // namespace closim::inline report
