#include "base/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/text.hpp"

namespace closim {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path, const Location& named_at, const std::vector<fs::path>& keep)
    : path_(path) {
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  if (!exists || fs::is_regular_file(path, ignored)) {
    path_ = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    for (const fs::path& other : keep) {
      if (path_ == fs::weakly_canonical(fs::absolute(other, ignored), ignored)) {
        throw InputError(named_at,
                         fmt::format("this run already uses '{}'; choose another name", path.string()));
      }
    }
    draft_ = fmt::format("{}.{}.part", path_.string(), ::getpid());
  }
  if (!exists || ::access(path.c_str(), W_OK) == 0) {
    stream_ = draft_.empty() ? std::fopen(path.c_str(), "w") : std::fopen(draft_.c_str(), "wx");
  }
  if (stream_ == nullptr) {
    throw InputError(named_at,
                     fmt::format("cannot write '{}': {}; choose a file in a folder that you can write to",
                                 path.string(), lowercase(std::generic_category().message(errno))));
  }
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) static_cast<void>(std::fclose(stream_));
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) fail();
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
  if (!draft_.empty()) fs::rename(draft_, path_);
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), fmt::format("cannot write '{}'", path_.string()));
}

}  // namespace closim
