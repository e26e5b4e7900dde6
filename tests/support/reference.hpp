// The public data files, which are not part of the project.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/catch.hpp"

namespace closim::tests {

inline std::string reference(const std::string& path) { return REFERENCE_DATA "/" + path; }

// Without the folder the test fails, with a message that makes CTest report it as skipped. In CI, which sets
// CLOSIM_NEEDS_REFERENCE, it only fails.
inline void require_reference(const std::string& folder) {
  if (std::filesystem::exists(reference(folder))) return;
  const bool is_needed = std::getenv("CLOSIM_NEEDS_REFERENCE") != nullptr;
  FAIL((is_needed ? "There is no folder " : "Skipped, for lack of ") + reference(folder));
}

}  // namespace closim::tests
