#include <fmt/core.h>

#include "base/document.hpp"
#include "support/cli.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {

namespace {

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

TEST_CASE("a report names the hardware that was left to its default, and doubts a ratio that is backward") {
  const auto sized = cli({"size", "-"}, "fabric: {gpus: 256, switch: qm9700, oversubscription: \"1:2\"}");
  CHECK_THAT(sized.out, has("It has dgx-h100 hosts, h100 GPUs and qm9700 switches"));
  CHECK_THAT(sized.err, has("write \"2:1\""));
}

TEST_CASE("a quote that is left open is an error at that quote, whatever follows it") {
  for (const std::string rest :
       {"", "\n", "\r\n\r\n", "\nseed: 2\n", "\nseed: 2\n  ", "\nengine: 'flow'\n", "\nengine: \"flow\"\n"}) {
    for (const std::string name : {"name: \"mine", "name: 'mine"}) {
      const std::string yaml =
          fmt::format("# it's \"odd\nfabric: {{gpus: 8, host: 'dgx-h100'}}\n{}{}", name, rest);
      CAPTURE(yaml);
      CHECK_THAT(cli({"check", "-"}, yaml).err, has(":3:7: ") && has("close the quote"));
    }
  }
  CHECK(parse_yaml("name: \"two\n  lines\"\n", "test").find("name")->text == "two lines");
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
    const ProgramRun outcome = shell_in(folder, script);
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

// Stored sweep folders hold these texts, and resume only if they still match.
TEST_CASE("a value is written on one line as people write it") {
  for (const std::string text : {"3:1",
                                 "-1.5",
                                 "400 Gb/s",
                                 "1..8+2",
                                 "runs/a.csv",
                                 "5%",
                                 "[]",
                                 "{}",
                                 "[1, 3:1]",
                                 "[[1, 2], [3]]",
                                 R"("")",
                                 "{base: dgx-h100, nics: [4, 8]}",
                                 "[{at: 1s, link: {tier: 1}}]",
                                 R"("0-3,8")",
                                 R"("it's")",
                                 R"("a: b")",
                                 R"("null")",
                                 R"("~/a")",
                                 R"("a#1")",
                                 R"("*a")",
                                 R"("a\nb")",
                                 R"("\"a\" \\")",
                                 "caf\u00e9"})
    CHECK(inline_yaml(parse_yaml(text, "test")) == text);
}

TEST_CASE("a document is written in blocks, with its short inner parts on one line") {
  const std::string text = fmt::format(
      "name: a\nfaults: []\nfabric:\n  host: {{nics: 8}}\njobs:\n  - {{name: b}}\n  - name: {}\n    ranks: "
      "[1, 2]\n",
      std::string(80, 'c'));
  CHECK(write_yaml(parse_yaml(text, "test")) == text);
}

TEST_CASE("a run that cannot fit the memory is refused unless it is forced") {
  // 8 million adapters and their switches would need terabytes of forwarding tables.
  const std::string yaml = "fabric: {gpus: 8M}\nnetwork: {routing: minhop}";
  CHECK_THAT(cli({"size", "-"}, yaml).err, has("<stdin>:1:") && has("of memory") && has("--force"));
  const ScratchFolder folder;
  folder.write("s.yaml", "fabric: {gpus: 8M}\nnetwork: {routing: minhop}\nfaults: [{link: 1}]");
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  CHECK_THAT(shell_in(folder, "ulimit -v 500000; $0 size s.yaml --force --threads 1").err,
             has("out of memory"));
#endif
}

}  // namespace
}  // namespace closim::tests
