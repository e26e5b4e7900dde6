// Reads a user's text file whole.
#pragma once

#include <filesystem>
#include <string>

#include "base/diagnostics.hpp"

namespace closim {

// Unpacks gzip and xz, and returns UTF-8 with no byte-order mark and with "\n" line ends. The path `-` is
// standard input. Errors point at `named_at`, where the user gave the path.
std::string read_text_file(const std::filesystem::path& path, const Location& named_at);

}  // namespace closim
