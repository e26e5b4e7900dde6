// Runs the built program.
#pragma once

#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {

inline ProgramRun cli(std::vector<std::string> arguments, std::string_view input = {}) {
  arguments.insert(arguments.begin(), CLOSIM_PROGRAM);
  return run_program(arguments, input);
}

inline nlohmann::json cli_json(std::vector<std::string> arguments, std::string_view input = {}) {
  arguments.emplace_back("--json");
  const ProgramRun outcome = cli(arguments, input);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return nlohmann::json::parse(outcome.out);
}

// "$0" is closim, and the script runs in the folder.
inline ProgramRun shell_in(const ScratchFolder& folder, const std::string& script) {
  return run_program({"env", "--chdir=" + folder.path(), "bash", "-c", script, CLOSIM_PROGRAM});
}

}  // namespace closim::tests
