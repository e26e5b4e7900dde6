#include "base/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cerrno>
#include <system_error>

#include "base/assert.hpp"
#include "base/text.hpp"

namespace closim::inline base {

namespace fs = std::filesystem;

namespace {

constexpr mode_t usual_mode = 0666;

bool is_open_as(const struct stat& file, int descriptor) {
  struct stat open {};
  return fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev && open.st_ino == file.st_ino;
}

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

}  // namespace

OutputFile::OutputFile(const fs::path& path, const Location& named_at, const std::vector<fs::path>& keep)
    : path_(path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  int descriptor = -1;
  is_standard_output_ = exists && is_open_as(old, STDOUT_FILENO);
  if (is_standard_output_ || (exists && is_open_as(old, STDERR_FILENO))) {
    descriptor = dup(is_standard_output_ ? STDOUT_FILENO : STDERR_FILENO);
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    path_ = resolved(path);
    if ((exists && is_open_as(old, STDIN_FILENO)) ||
        std::ranges::any_of(keep, [this](const fs::path& other) { return path_ == resolved(other); }))
      throw InputError(named_at,
                       fmt::format("this run already uses '{}'; choose another name", path.string()));
    if (!exists || access(path.c_str(), W_OK) == 0) descriptor = open_temporary();
    if (exists && descriptor >= 0) fchmod(descriptor, old.st_mode & ACCESSPERMS);
  }
  if (descriptor >= 0) stream_ = fdopen(descriptor, "w");
  if (stream_ == nullptr) {
    throw InputError(named_at,
                     fmt::format("cannot write '{}': {}; choose a file in a folder that you can write to",
                                 path.string(), lowercase(std::generic_category().message(errno))));
  }
}

// A file opened with O_TMPFILE is removed even if the program is killed. Not every file system supports it.
int OutputFile::open_temporary() {
  temporary_ = fmt::format("{}.{}.part", path_.string(), getpid());
  if (access(temporary_.c_str(), F_OK) != 0 && errno != ENOENT) return -1;
  const int descriptor = access("/proc/self/fd", F_OK) == 0
                             ? open(path_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, usual_mode)
                             : -1;
  unnamed_ = descriptor >= 0;
  unlink(temporary_.c_str());
  return unnamed_ ? descriptor
                  : open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, usual_mode);
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) static_cast<void>(std::fclose(stream_));
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view text) {
  const std::string valid = valid_utf8(text);
  if (std::fwrite(valid.data(), 1, valid.size(), stream_) != valid.size()) fail();
}

void OutputFile::flush() {
  if (std::fflush(stream_) != 0) fail();
}

void OutputFile::commit() {
  CLOSIM_ASSERT(stream_ != nullptr);
  flush();
  const std::string handle = fmt::format("/proc/self/fd/{}", fileno(stream_));
  if (unnamed_ && linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    fail();
  const int status = std::fclose(stream_);
  stream_ = nullptr;
  if (status != 0) fail();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), fmt::format("cannot write '{}'", path_.string()));
}

}  // namespace closim::inline base
