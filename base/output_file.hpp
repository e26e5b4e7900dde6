// A file that takes its name only once it is complete, so a failed run never spoils an earlier output.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>
#include <vector>

#include "base/diagnostics.hpp"

namespace closim {

class OutputFile {
 public:
  // Throws an InputError at once if the path cannot be written or is one of `keep`.
  OutputFile(const std::filesystem::path& path, const Location& named_at,
             const std::vector<std::filesystem::path>& keep);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void flush();
  void commit();
  void save(std::string_view text) {
    write(text);
    commit();
  }

 private:
  int open_draft();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;  // empty for a pipe or device, which is written directly
  bool nameless_ = false;        // until it is complete
  std::FILE* stream_ = nullptr;
};

}  // namespace closim
