#include "support/catch.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

// Runs the build's check on a source tree of one file.
ProgramRun check_includes(const std::string& file, const std::string& header) {
  const ScratchFolder root;
  std::filesystem::create_directories(std::filesystem::path(root.path(file)).parent_path());
  static_cast<void>(root.write(file, "#include \"" + header + "\"\n"));
  return run_program({"cmake", "-DROOT=" + root.path(), "-P", TEST_DATA "/../../cmake/check_includes.cmake"});
}

TEST_CASE("the build refuses an include against the order of the folders, and a loose file") {
  CHECK(check_includes("sim/flow/a.cpp", "sim/executor/engine.hpp").status == 0);
  CHECK_THAT(check_includes("sim/flow/a.cpp", "sim/analysis/result.hpp").err, has("may not"));
  CHECK(check_includes("sim/packet/a.cpp", "sim/flow/flow.hpp").status != 0);
  CHECK(check_includes("sim/flow/a.cpp", "sim/packet/nics.hpp").status != 0);
  CHECK_THAT(check_includes("sim/a.cpp", "base/units.hpp").err, has("is in no folder"));
}

}  // namespace
}  // namespace closim::tests
