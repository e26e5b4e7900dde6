#include <fmt/core.h>

#include "base/catalog.hpp"
#include "base/text.hpp"
#include "support/cli.hpp"

namespace closim::tests {

namespace {

TEST_CASE("errors are colored on a terminal, unless NO_COLOR is set") {
  const ScratchFolder folder;
  const std::string on_terminal = " TERM=xterm script -qc \"$0 run nothing\" /dev/null";
  CHECK_THAT(shell_in(folder, "NO_COLOR=" + on_terminal).out, has("\x1B["));
  CHECK_THAT(shell_in(folder, "NO_COLOR=1" + on_terminal).out, has("no such file") && !has("\x1B["));
}

TEST_CASE("bash completes commands, flags, examples and values, and every command has examples") {
  const ScratchFolder folder;
  folder.write("time.yaml", "");
  const auto complete = [&](const std::string& words) {
    return shell_in(folder, "source <($0 completion); COMP_WORDS=(closim " + words +
                                "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _closim; echo \"${COMPREPLY[*]}\"")
        .out;
  };
  CHECK(complete("de") == "design\n");
  CHECK(complete("run --wh") == "--what-if\n");
  CHECK(complete("run ti") == "tiny time.yaml\n");
  CHECK(complete("export tiny --format gr") == "graphml\n");
  CHECK(complete("size --switch qm9") == "qm9700\n");
  const std::string commands = complete("''");
  for (const std::string_view command : split(trim(commands), ' ')) {
    if (!command.starts_with('-'))
      CHECK_THAT(cli({std::string(command), "--help"}).out,
                 has("Examples:") && has(fmt::format("closim {}", command)));
  }
}

TEST_CASE("a JSON Schema validator takes every example, and refuses an unknown key") {
  const ScratchFolder folder;
  folder.write("schema.json", cli({"schema"}).out);
  std::string instances;
  for (const EmbeddedFile& example : examples())
    instances += " -i " + folder.write(fmt::format("{}.json", example.name),
                                       cli({"catalog", std::string(example.name), "--json"}).out);
  const std::string validate = "/usr/bin/python3 -W ignore -m jsonschema schema.json";
  const ProgramRun outcome = shell_in(folder, validate + instances);
  CAPTURE(outcome.err);
  CHECK(outcome.status == 0);
  CHECK_THAT(shell_in(folder, validate + " -i " + folder.write("bad.json", R"({"fabric": {"gpsu": 8}})")).err,
             has("gpsu"));
}

}  // namespace
}  // namespace closim::tests
