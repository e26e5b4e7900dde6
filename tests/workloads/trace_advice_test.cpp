// Each case meets an error or a warning of a trace reader, and then does as it says.
#include "support/catch.hpp"
#include "support/traces.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

// A mistake replaces `right` with `wrong` in a good file, so the good file is what its advice leads to.
struct TraceMistake {
  std::string right;
  std::string wrong;
  std::string advice;
};

void check_trace_mistakes(const std::string& format, const std::string& good, double time,
                          const std::vector<TraceMistake>& mistakes) {
  const ScratchFolder folder;
  const auto replay = [&](const std::string& text) {
    return seconds(trace(format, folder.write("t", text), "", 4));
  };
  CHECK_THAT(replay(good), near(time));
  for (const auto& [right, wrong, advice] : mistakes)
    CHECK_THROWS_WITH(replay(std::string(good).replace(good.find(right), right.size(), wrong)), has(advice));
}

TEST_CASE("the advice of each GOAL error leads to the right time") {
  const std::string good =
      "num_ranks 3\nrank 0 {\na: calc 1000000\nb: send 50000000b to 1 tag 3\nb requires a\n}\n"
      "rank 2 { }\nrank 1 {\nl1: recv 50000000b from 0 tag 3\n}";
  check_trace_mistakes("goal", good, 2e-3,
                       {{"num_ranks 3", "", "starts with 'num_ranks N'"},
                        {"rank 0 {", "", "start one with 'rank 0 {'"},
                        {"rank 0 {", "rank 0", "expected '{'"},
                        {"b requires a", "}\nrank 0 {\nb requires a", "merge the two"},
                        {"rank 2 { }", "", "add 'rank 2 { }'"},
                        {"tag 3\n}", "tag 3", "close the block with '}'"},
                        {"calc 1000000", "calc -1", "write a whole number"},
                        {"b to 1", " to 1", "write a send as 'l1: send 8b to 1'"},
                        {"from 0", "to 0", "write a receive as 'l1: recv 8b from 0'"},
                        {"calc", "compute", "use send, recv, calc"},
                        {"to 1 tag", "to 1 label", "only tag, cpu and nic may follow"},
                        {"b: send", "a: send", "rename one"},
                        {"b requires a", "b requires a\nb requires c", "remove this line"},
                        {"b requires a", "b requires a\na requires b", "remove one of the dependencies"},
                        {"to 1 tag 3", "to 1 tag 4", "check its peer and tag"},
                        {"rank 2 { }", "rank 2 { recv 1b from -1 }", "check that the trace is whole"}});
  const ScratchFolder folder;
  const std::string yaml = trace("goal", folder.write("t", good), "", 2);
  CHECK_THROWS_WITH(run(yaml), has("enlarge the fabric"));
  CHECK_THROWS_WITH(run(yaml, {"fabric.hosts=4", "jobs.0.trace.ranks=4"}),
                    has("of 3 ranks; give that number"));
  CHECK_THROWS_WITH(run(yaml, {"fabric.hosts=4", "jobs.0.trace.groups=g.json"}), has("remove 'groups'"));
  CHECK_THAT(seconds(yaml, {"fabric.hosts=4", "jobs.0.trace.ranks=3"}), near(2e-3));
}

TEST_CASE("the advice of each AICB error leads to the right time") {
  const std::string row = "layer -1 1000000 ALLREDUCE 50000000 0 NONE 0 0 NONE 0 0";
  const std::string good = "MICRO model_parallel_NPU_group: 2 all_gpus: 4\n1\n" + row;
  check_trace_mistakes("aicb", good, 2e-3,
                       {{"MICRO ", "", "starts with a policy"},
                        {"\n1\n", "\n", "put it alone on the second line"},
                        {"\n1\n", "\n2\n", "copy it again, or correct the number"},
                        {"NONE 0 0 NONE 0 0", "NONE 0", "a row has 12 columns"},
                        {"NONE 0 0 NONE 0 0", "NONE 0 0 NONE 0 0 0", "remove them"},
                        {"layer", "my layer", "blanks in its name"},
                        {"1000000 ", "1e30 ", "give a value from 0"},
                        {"ALLREDUCE", "ALLREDUSE", "did you mean 'ALLREDUCE'"}});
  const ScratchFolder folder;
  const std::string yaml =
      trace("aicb", folder.write("t", "MICRO model_parallel_NPU_group: 2 all_gpus: 3\n1\n" + row));
  CHECK_THROWS_WITH(run(yaml), has("give 'ranks' a multiple of it"));
  CHECK_THAT(seconds(yaml, {"jobs.0.trace.ranks=2"}), near(2e-3));
}

// A millisecond of compute, and then an all-reduce of 50 MB, which takes another between two ranks.
std::string compute_then_reduce(const std::string& group = "", std::uint64_t size = 50'000'000) {
  return sized(number(1, 1) + number(3, 4) + number(7, 1000)) + call(2, 0, size, group, number(5, 1));
}

TEST_CASE("the advice for a damaged Chakra file leads to the right time") {
  const std::string good = compute_then_reduce();
  const auto node = [](const std::string& fields) { return sized(number(1, 3) + fields); };
  const ScratchFolder folder;
  folder.write("t.0.et", good);
  const auto replay = [&](const std::string& bytes) {
    return seconds(trace("chakra", folder.write("t.1.et", bytes)));
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "copy it again"},
      {good.substr(0, good.size() - 3), "copy it again"},
      {good + node(number(3, 4) + number(5, 9)), "copy it again"},
      {good + good, "convert the trace again"},
      {good + node(number(3, 7) + attribute("comm_type", 0)), "convert the trace again"},
      {good + node(number(3, 7) + attribute("comm_size", 8)), "convert the trace again"},
      {good + work_node(3, ~0ULL, 0), "convert the trace again"},
      {good + node(number(3, 99)), "check that this is a Chakra .et file"},
      {good + node(number(3, 4) + number(7, 1ULL << 50U)), "give its duration in microseconds"},
      {good + node(number(3, 4) + number(5, 3)), "remove one of the dependencies"},
      {good + node(number(3, 5) + attribute("comm_size", 8) + attribute("comm_dst", 2)),
       "add the other ranks' files"},
      {compute_then_reduce("", 8), "check that the files are of one run"}};
  for (const auto& [bytes, advice] : cases) CHECK_THROWS_WITH(replay(bytes), has(advice));
  CHECK_THAT(replay(good), near(2e-3));
}

TEST_CASE("the advice for missing Chakra files leads to the right time") {
  const ScratchFolder folder;
  const std::string yaml = trace("chakra", folder.path(), "", 2);
  CHECK_THROWS_WITH(run(yaml), has("give the prefix of files"));
  folder.write("t.1.et", compute_then_reduce());
  CHECK_THROWS_WITH(run(yaml), has("add t.0.et"));
  folder.write("t.0.et", compute_then_reduce());
  CHECK_THAT(seconds(yaml), near(2e-3));
  const std::string lone = "jobs.0.trace.path=" + folder.path("lone");
  folder.write("lone.0.et", compute_then_reduce());
  CHECK_THROWS_WITH(run(yaml), has("add one's prefix to the path, such as 'lone'"));
  CHECK_THAT(run(yaml, {lone}).warnings.at(0).text, has("Set 'ranks'"));
  CHECK_THAT(seconds(yaml, {lone, "jobs.0.trace.ranks=2"}), near(2e-3));
  CHECK_THROWS_WITH(run(yaml, {lone, "jobs.0.trace.ranks=4"}), has("enlarge the fabric"));
  CHECK_THAT(seconds(yaml, {lone, "jobs.0.trace.ranks=4", "fabric.hosts=4"}), near(2.5e-3));
}

TEST_CASE("the advice for Chakra's process groups leads to the right time") {
  const ScratchFolder folder;
  const std::string yaml = trace("chakra", folder.write("t.0.et", compute_then_reduce("5")));
  const auto replay = [&](const std::string& groups, const std::string& ranks = "auto") {
    return seconds(
        yaml, {"jobs.0.trace.groups=" + folder.write("groups.json", groups), "jobs.0.trace.ranks=" + ranks});
  };
  const std::string pair = R"({"5": [0, 1]})";
  CHECK_THROWS_WITH(run(yaml), has("list its ranks in a JSON file, and name that under 'groups'"));
  CHECK_THROWS_WITH(replay(R"({"5": "0-1"})"), has("write the file as"));
  CHECK_THROWS_WITH(replay(pair), has("add the other ranks' files"));
  CHECK_THROWS_WITH(replay(pair, "4"), has("add the other ranks' files"));
  folder.write("t.1.et", compute_then_reduce("5"));
  CHECK_THROWS_WITH(replay(R"({"5": [0]})"), has("correct the group"));
  CHECK_THAT(replay(pair), near(2e-3));
}

}  // namespace
}  // namespace closim::tests
