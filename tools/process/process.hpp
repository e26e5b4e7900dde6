// Runs other programs, for the benchmark and the tests.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace closim::inline process {

// A folder that is removed with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] std::string path(std::string_view name = {}) const { return (root_ / name).string(); }
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view text) const;
  [[nodiscard]] std::string read(std::string_view name) const;

 private:
  std::filesystem::path root_;
};

struct Outcome {
  int status = 0;  // 128 plus the signal, if one ended the program
  std::string out;
  std::string err;
  double seconds = 0;
};

// Finds the program on the PATH, and gives it `input`.
Outcome run_program(std::vector<std::string> command, std::string_view input = {});

// The same, but throws unless it succeeds.
Outcome run_checked(const std::vector<std::string>& command, std::string_view input = {});

}  // namespace closim::inline process
