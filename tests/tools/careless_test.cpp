#include <fmt/core.h>

#include "base/catalog.hpp"
#include "support/cli.hpp"
#include "support/imports.hpp"
#include "support/scenarios.hpp"

namespace closim {

namespace {

// "$0" is closim, and the script runs in the folder.
Outcome shell_in(const ScratchFolder& folder, const std::string& script) {
  return run_program({"env", "--chdir=" + folder.path(), "bash", "-c", script, CLOSIM_PROGRAM});
}

TEST_CASE("a file as people save and type it gives the clean file's result") {
  const std::string clean =
      "fabric: {gpus: 2000, host: dgx-h100}\njobs:\n- {collective: {op: allreduce, size: 1MB, ranks: 16}}\n- "
      "{collective: {op: allreduce, size: 1MB, ranks: 16}}\n";
  const auto result = [](const std::string& yaml) {
    nlohmann::json json = cli_json({"run", "-"}, yaml);
    json.erase("run");
    return json;
  };
  std::string crlf = "\xEF\xBB\xBF";
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char c : clean) {
    crlf.append(c == '\n' ? "\r" : "").push_back(c);
    little.append({c, '\0'});
    big.append({'\0', c});
  }
  const std::string typed =
      "fabric:\n  gpus: {}\n  host: DGX-H100\njobs:\n- collective: &a {{op: all_reduce, size: 1MB, ranks: "
      "16}}\n- collective: {{<<: *a, op: AllReduce}}\n";
  for (const std::string& yaml :
       {crlf, little, big, fmt::format(fmt::runtime(typed), "2k"), fmt::format(fmt::runtime(typed), "2_000"),
        fmt::format(fmt::runtime(typed), "2,000")})
    CHECK(result(yaml) == result(clean));
  CHECK_THAT(cli({"check", "-"}, "fabric: {gpus: 100,000}").err, has("comma"));
  CHECK_THAT(cli({"check", "-"}, "```yaml\n" + clean).err, has("backticks"));
  CHECK_THAT(cli({"check", "-"}, "name:\u00a0a\n" + clean).err, has("no-break space"));
}

TEST_CASE("all of a file's errors are reported at once, in the order of its lines") {
  const std::string yaml =
      "seed: 1\nseed: 2\nfabric:\n  gpsu: 8\n  host: dgx-h101\n  oversubscription: three\nnetwork: {routing: "
      "emcp}\njobs:\n- collective: {op: allreduce, size: 1G}\n- trafic: {}\n";
  const std::string errors = cli({"check", "-"}, yaml).err;
  std::size_t at = 0;
  for (const int line : {2, 4, 5, 6, 7, 9, 10}) {
    CAPTURE(errors, line);
    CHECK((at = errors.find(fmt::format("<stdin>:{}:", line), at)) != std::string::npos);
  }
  CHECK(std::ranges::count(errors, '\n') == 7);
  CHECK_THAT(cli({"check", "-"},
                 "fabric: {gpus: 8}\njobs:\n- collective: {op: allreduce}\n- collective: {op: allreduce, "
                 "size: 1, ranks: 9}\nfaults: [{at: 1s}]")
                 .err,
             has(":3:") && has(":4:") && has(":5:"));
  CHECK_THAT(
      cli({"check", "-"}, "fabric: {gpus: 8}\ndesign:\n  tiers: [9]\n  switch: [nope]\n  routing: ecpm").err,
      has(":3:") && has(":4:") && has(":5:"));

  const ScratchFolder folder;
  const std::string csv = folder.write("t.csv", "Traffic\n\nsrc;dst;bytes\n0;0;1\n0;1;1\n0;9;1\n0;1;x\n");
  CHECK_THAT(cli({"check", "-"}, simple("hosts: 2", "{traffic: {file: " + csv + "}}")).err,
             has("t.csv:4:") && !has("t.csv:5:") && has("t.csv:6:") && has("t.csv:7:"));
}

TEST_CASE("input past a limit is refused") {
  const ScratchFolder folder;
  const auto refusal = [&](const std::string& script) {
    const Outcome outcome = shell_in(folder, script);
    CHECK(outcome.status == 2);
    return outcome.err;
  };
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i)
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  std::string echoes = "a: &a " + std::string(1'000'000, 'x') + "\nb:\n";
  for (int i = 0; i < 10'000; ++i) echoes += "- *a\n";
  folder.write("s.yaml", simple("hosts: 2", "{traffic: {file: t.csv}}"));
  CHECK_THAT(cli({"check", "-"}, laughs).err, has("aliases"));
  CHECK_THAT(cli({"check", "-"}, echoes).err, has("aliases"));
  CHECK_THAT(cli({"check", "-"}, std::string(5'000'000, '[')).err, has("brackets"));
  CHECK_THAT(cli({"check", "-"}, std::string(100, '[') + std::string(100, ']')).err, has("nesting"));
  CHECK_THAT(refusal("yes '#' | $0 check -"), has("is over 8 MB"));
  CHECK_THAT(refusal("truncate -s 3G t.csv && $0 check s.yaml"), has("is over 2 GB"));
  CHECK_THAT(refusal("yes '' | head -c 70M | gzip > t.csv && $0 check s.yaml"), has("times its size"));
  CHECK_THAT(refusal("$0 size --gpus 9M"), has("8388608"));
}

TEST_CASE("a run that cannot fit the memory is refused unless it is forced") {
  // 8 million adapters and their switches would need petabytes of forwarding tables.
  const std::string yaml = "fabric: {gpus: 8M}\nnetwork: {routing: minhop}";
  CHECK_THAT(cli({"size", "-"}, yaml).err, has("<stdin>:1:") && has("of memory") && has("--force"));
  const ScratchFolder folder;
  folder.write("s.yaml", "fabric: {gpus: 8M}\nnetwork: {routing: minhop}\nfaults: [{link: 1}]");
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  CHECK_THAT(shell_in(folder, "ulimit -v 500000; $0 size s.yaml --force --threads 1").err,
             has("out of memory"));
#endif
}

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
  const Outcome run = shell_in(folder, "$0 run s.yaml --links l.csv --flows f.csv --html p.html" + job);
  REQUIRE(run.status == 0);
  CHECK_THAT(run.out + run.err, has("$(id)") && !has("\x1B") && !has("\xC2\x9B"));
  CHECK_THAT(shell_in(folder, "$0 run s.yaml --json" + job).out, !has("\x1B") && !has("\xC2\x9B"));
  CHECK_THAT(folder.read("l.csv"), has("\"'=$(id)") && !has(",=") && !has("\"="));
  CHECK_THAT(folder.read("f.csv"), has("\n'=1+1,"));
  CHECK_THAT(folder.read("p.html"), has("&#60;b&#62;&#38;") && !has(";<b>"));
  for (const std::string format : {"graphml", "dot", "slurm", "cables"}) {
    const Outcome exported = cli({"export", folder.path("s.yaml"), "--format", format});
    CHECK(exported.status == 0);
    CHECK_THAT(exported.out, has("id--x") && !has("$(") && !has("<b>"));
  }
  CHECK_THAT(cli({"run", "no\x1B[2J.yaml"}).err + cli({"run", "tiny", "--\x1B[2J"}).err, !has("\x1B"));
}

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
  const Outcome outcome = shell_in(folder, validate + instances);
  CAPTURE(outcome.err);
  CHECK(outcome.status == 0);
  CHECK_THAT(shell_in(folder, validate + " -i " + folder.write("bad.json", R"({"fabric": {"gpsu": 8}})")).err,
             has("gpsu"));
}

}  // namespace

}  // namespace closim
