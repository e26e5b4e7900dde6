// Runs other programs, for the benchmark and the tests.
#pragma once

#include "base/standard.hpp"

namespace closim::inline process {

// Empty if the file cannot be read.
std::string file_bytes(const std::filesystem::path& path);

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
  [[nodiscard]] std::string read(std::string_view name) const { return file_bytes(root_ / name); }

 private:
  std::filesystem::path root_;
};

struct ProgramRun {
  int status = 0;  // 128 plus the signal, if one ended the program
  std::string out;
  std::string err;
  double seconds = 0;
};

// Finds the program on the PATH, and gives it `input`.
ProgramRun run_program(std::vector<std::string> command, std::string_view input = {});

// The same, but throws unless it succeeds.
ProgramRun run_checked(const std::vector<std::string>& command, std::string_view input = {});

struct OpenSmRun {
  std::string engine;  // that ran
  std::string log;
  std::string tables;  // opensm-lfts.dump
};

// Runs the real OpenSM on `fabric`, which is ibnetdiscover text. The default log level writes the dumps.
OpenSmRun run_opensm(const std::string& fabric, const std::string& engine,
                     const std::vector<std::string>& flags = {}, const std::string& log_level = "0x43");

}  // namespace closim::inline process
