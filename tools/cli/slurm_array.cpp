// Runs a command as a Slurm job array.
#include "tools/cli/console.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

namespace closim::cli {
namespace {

std::vector<std::string> split_options(const std::string& options) {
  wordexp_t words{};
  if (wordexp(options.c_str(), &words, WRDE_NOCMD) != 0)
    throw InputError(
        {"--sbatch"},
        "these options do not split into words; close the quotes, and quote any | & ; < > ( or )");
  std::vector<std::string> split(words.we_wordv, words.we_wordv + words.we_wordc);
  wordfree(&words);
  return split;
}

}  // namespace

bool run_slurm_array(const std::vector<std::string>& command, std::uint32_t tasks, const std::string& options,
                     const std::filesystem::path& logs) {
  std::string script;
  for (const std::string& word : command) script.append(shell_word(word)).append(" ");
  script += fmt::format("--shard $SLURM_ARRAY_TASK_ID/{}", tasks);
  // sbatch expands % in the name of a log.
  std::string folder;
  for (const char c : logs.string()) folder.append(c == '%' ? 2 : 1, c);
  // The user's options come last, so that they win.
  std::vector<std::string> words = {"sbatch",
                                    "--wait",
                                    "--job-name=closim",
                                    fmt::format("--array=1-{}", tasks),
                                    fmt::format("--output={}/shard-%a.log", folder),
                                    "--wrap",
                                    script};
  for (std::string& option : split_options(options)) words.push_back(std::move(option));
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  // Standard output is for the result alone.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw InputError({"--slurm"},
                     "sbatch cannot be started; run this on a login node of the cluster, or use --shard");
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace closim::cli
