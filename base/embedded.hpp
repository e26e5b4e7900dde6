// The YAML files under configs/, compiled into the program by cmake/embed.cmake.
#pragma once

#include <span>
#include <string_view>

namespace closim {

struct EmbeddedFile {
  std::string_view name;  // its path below configs/
  std::string_view text;
};

std::span<const EmbeddedFile> embedded_files();

}  // namespace closim
