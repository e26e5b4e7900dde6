// The public data files, which are not part of the project.
#pragma once

#include <filesystem>
#include <string>

#include "support/catch.hpp"

namespace closim {

// Tests that need a folder return at once if this is false.
inline bool has_reference(const std::string& folder) {
  const bool found = std::filesystem::exists(REFERENCE_DATA "/" + folder);
  if (!found) WARN("Skipped: there is no folder " REFERENCE_DATA "/" + folder);
  return found;
}

inline std::string reference(const std::string& path) { return REFERENCE_DATA "/" + path; }

}  // namespace closim
