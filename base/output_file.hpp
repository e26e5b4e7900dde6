// Writes to a temporary file and renames it when complete, so a failed run leaves the earlier output intact.
#pragma once

#include <cstdio>

#include "base/diagnostics.hpp"

namespace closim::inline base {

class OutputFile {
 public:
  // Throws an InputError at once if the path cannot be written or is one of `keep`.
  OutputFile(const std::filesystem::path& path, const Location& named_at,
             const std::vector<std::filesystem::path>& keep);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] bool is_standard_output() const { return is_standard_output_; }
  void write(std::string_view text);
  void flush();
  void commit();
  void save(std::string_view text) {
    write(text);
    commit();
  }

 private:
  int open_temporary();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;  // empty for a pipe or device, which is written directly
  bool unnamed_ = false;             // opened with O_TMPFILE
  bool is_standard_output_ = false;
  std::FILE* stream_ = nullptr;
};

}  // namespace closim::inline base
