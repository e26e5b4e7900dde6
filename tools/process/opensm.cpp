#include "tools/process/opensm.hpp"

#include <stdexcept>

#include "tools/process/process.hpp"

namespace closim::inline process {

OpenSmRun run_opensm(const std::string& fabric, const std::string& engine,
                     const std::vector<std::string>& flags, const std::string& log_level) {
  const ScratchFolder folder;
  folder.write("fabric.txt", fabric);
  std::vector<std::string> command = {RUN_OPENSM, folder.path(), "-R", engine, "-D", log_level};
  command.insert(command.end(), flags.begin(), flags.end());
  const Outcome outcome = run_program(command);
  OpenSmRun run{{}, folder.read("opensm.log"), folder.read("opensm-lfts.dump")};
  const std::size_t end = run.log.rfind(" tables configured on all switches");
  if (outcome.status != 0 || end == std::string::npos)
    throw std::runtime_error("OpenSM failed: " + outcome.err + run.log);
  const std::size_t start = run.log.rfind(' ', end - 1) + 1;
  run.engine = run.log.substr(start, end - start);
  return run;
}

}  // namespace closim::inline process
