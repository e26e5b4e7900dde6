// Checks an invariant, in every build. Keep the condition as cheap as the code around it.
#pragma once

#include <stdexcept>

#include "base/standard.hpp"

namespace closim::inline base {

// A fault of closim's own, and never of the input.
[[noreturn, gnu::cold, gnu::noinline]] inline void fail_assertion(const char* condition, const char* file,
                                                                  int line) {
  throw std::logic_error(std::string("internal error at ") + file + ':' + std::to_string(line) +
                         ", which expects " + condition + "; please report it with the scenario");
}

}  // namespace closim::inline base

#define CLOSIM_ASSERT(condition) \
  ((condition) ? static_cast<void>(0) : ::closim::fail_assertion(#condition, __FILE_NAME__, __LINE__))
