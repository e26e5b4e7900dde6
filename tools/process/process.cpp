#include "tools/process/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "base/assert.hpp"
#include "base/machine.hpp"

namespace closim::inline process {

std::string file_bytes(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

ScratchFolder::ScratchFolder() {
  std::string pattern = (std::filesystem::temp_directory_path() / "closim-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  root_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  remove_all(root_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view text) const {
  create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << text;
  return path(name);
}

ProgramRun run_program(std::vector<std::string> command, std::string_view input) {
  CLOSIM_ASSERT(!command.empty());
  const ScratchFolder folder;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, folder.write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, folder.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, folder.write("err", "").c_str(), O_WRONLY, 0);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  const Stopwatch watch;
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  int status = 0;
  waitpid(child, &status, 0);
  const double seconds = watch.seconds();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), folder.read("out"),
          folder.read("err"), seconds};
}

ProgramRun run_checked(const std::vector<std::string>& command, std::string_view input) {
  ProgramRun outcome = run_program(command, input);
  if (outcome.status != 0) throw std::runtime_error(command[0] + " failed: " + outcome.err);
  return outcome;
}

OpenSmRun run_opensm(const std::string& fabric, const std::string& engine,
                     const std::vector<std::string>& flags, const std::string& log_level) {
  const ScratchFolder folder;
  folder.write("fabric.txt", fabric);
  std::vector<std::string> command = {RUN_OPENSM, folder.path(), "-R", engine, "-D", log_level};
  command.insert(command.end(), flags.begin(), flags.end());
  const ProgramRun outcome = run_program(command);
  OpenSmRun run{.engine = {}, .log = folder.read("opensm.log"), .tables = folder.read("opensm-lfts.dump")};
  const std::size_t end = run.log.rfind(" tables configured on all switches");
  if (outcome.status != 0 || end == std::string::npos)
    throw std::runtime_error("OpenSM failed: " + outcome.err + run.log);
  const std::size_t start = run.log.rfind(' ', end - 1) + 1;
  run.engine = run.log.substr(start, end - start);
  return run;
}

}  // namespace closim::inline process
