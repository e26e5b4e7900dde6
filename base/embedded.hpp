// Files that cmake/embed.cmake compiles into the program.
#pragma once

#include "base/standard.hpp"

namespace closim::inline base {

struct EmbeddedFile {
  std::string_view name;  // its path below the folder that was embedded
  std::string_view text;
};

// The YAML files under configs/.
std::span<const EmbeddedFile> embedded_files();

}  // namespace closim::inline base
