// The folder that a scenario's paths start from, and whether they may lead out of it.
#pragma once

#include "base/diagnostics.hpp"

namespace closim::inline base {

// The command line reads any file. `closim serve` reads those in the scenario's folder, or none if it was
// given no scenario file.
enum class FileAccess : std::uint8_t { any, in_folder, none };

struct InputFolder {
  std::filesystem::path path = {};
  FileAccess access = FileAccess::any;

  // Throws an InputError at `named_at` unless the file may be read. Symbolic links are followed first.
  void require_access(const std::filesystem::path& file, const Location& named_at) const;
};

}  // namespace closim::inline base
