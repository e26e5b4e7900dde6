
#include "support/cli.hpp"
#include "support/imports.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {

namespace {

TEST_CASE("an interrupt, a full disk or a closed pipe leaves the old file and nothing else") {
  const ScratchFolder folder;
  folder.write("out.csv", "good");
  CHECK(shell_in(folder, "timeout -s INT 1 $0 run llama3-405b-131k --flows out.csv").status == 124);
  CHECK_THAT(shell_in(folder, "ulimit -f 1; $0 run tiny --flows out.csv").err, has("cannot write"));
  CHECK_THAT(shell_in(folder, "$0 run tiny --flows out.csv --links /dev/full").err, has("No space left"));
  CHECK_THAT(shell_in(folder, "$0 run tiny > /dev/full").err, has("cannot write to standard output"));
  CHECK(shell_in(folder, "$0 run meta-24k --flows /dev/stdout --links out.csv | head -c 3").out == "job");
  CHECK(folder.read("out.csv") == "good");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a file may go to standard output, but not beside the JSON") {
  CHECK_THAT(cli({"run", "tiny", "--flows", "-", "--json"}).err, has("give a file's name"));
}

TEST_CASE("no output replaces an input") {
  const ScratchFolder folder;
  const std::string yaml = simple("hosts: 2", "{traffic: {file: t.csv}}");
  folder.write("s.yaml", yaml);
  folder.write("t.csv", "src,dst,bytes\n0,1,5");
  folder.write("u.csv", "src,dst,bytes\n0,1,6");
  std::filesystem::create_symlink("t.csv", folder.path("link"));
  for (const std::string command :
       {"run s.yaml --html s.yaml", "run s.yaml --flows link", "run - --links s.yaml < s.yaml",
        "size s.yaml --html ./t.csv", "design s.yaml -o s.yaml", "sweep s.yaml --seeds 2 --html t.csv",
        "sweep s.yaml --vary jobs.0.traffic.file=t.csv,u.csv --out two --html u.csv",
        "export s.yaml --format dot -o t.csv", "mig s.yaml --parted s.yaml",
        "run s.yaml --flows a --links a"}) {
    CAPTURE(command);
    CHECK_THAT(shell_in(folder, "$0 " + command).err, has("already uses"));
  }
  CHECK(folder.read("s.yaml") == yaml);
  CHECK(folder.read("t.csv") == "src,dst,bytes\n0,1,5");
}

TEST_CASE("names from a user's files stay text in every output") {
  const ScratchFolder folder;
  FabricText fabric = ring_of(3, 1);
  fabric.add_adapter(0, "=$(id)`x`;<b>&\x1B[31m\xC2\x9B\\");
  folder.write("s.yaml", imported(folder.write("f.topo", fabric.text())));
  const std::string job = " --set 'jobs=[{name: \"=1+1\", collective: {op: alltoall, size: 1MB}}]'";
  const ProgramRun run = shell_in(folder, "$0 run s.yaml --links l.csv --flows f.csv --html p.html" + job);
  REQUIRE(run.status == 0);
  CHECK_THAT(run.out + run.err, has("$(id)") && !has("\x1B") && !has("\xC2\x9B"));
  CHECK_THAT(shell_in(folder, "$0 run s.yaml --json" + job).out, !has("\x1B") && !has("\xC2\x9B"));
  CHECK_THAT(folder.read("l.csv"), has("\"'=$(id)") && !has(",=") && !has("\"="));
  CHECK_THAT(folder.read("f.csv"), has("\n'=1+1,"));
  CHECK_THAT(folder.read("p.html"), has(";\\u003cb>&") && !has(";<b>"));
  for (const std::string format : {"graphml", "dot", "slurm", "cables"}) {
    const ProgramRun exported = cli({"export", folder.path("s.yaml"), "--format", format});
    CHECK(exported.status == 0);
    CHECK_THAT(exported.out, has("id--x") && !has("$(") && !has("<b>"));
  }
  CHECK_THAT(cli({"run", "no\x1B[2J.yaml"}).err + cli({"run", "tiny", "--\x1B[2J"}).err, !has("\x1B"));
}

}  // namespace
}  // namespace closim::tests
