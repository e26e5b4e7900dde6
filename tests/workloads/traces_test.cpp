#include <fmt/core.h>
#include <bit>
#include <numeric>

#include "base/input_file.hpp"
#include "support/catch.hpp"
#include "support/reference.hpp"
#include "support/traces.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

double replay_text(const std::string& format, const std::string& text) {
  const ScratchFolder folder;
  return seconds(trace(format, folder.write("trace.txt", text), "", 8));
}

Json counts_of(const JobResult& job) { return own_fields(job).at("trace"); }

std::int64_t collective_bytes(const Json& counts) {
  std::int64_t sum = 0;
  for (const Json& tally : counts["collectives"]) sum += tally["bytes"].get<std::int64_t>();
  return sum;
}

// 50 MB take a millisecond.
TEST_CASE("GOAL replays in a closed loop") {
  const auto goal = [](const std::string& zero, const std::string& one, const std::string& two = "") {
    return replay_text("goal", "num_ranks 3 // three\nrank 0 {\n" + zero + "\n}\n/* a\nb */ rank 1\n{\n" +
                                   one + "\n}\nrank 2 {" + two + "}") *
           1000;
  };
  const std::string send = "s: send 50000000b to 1 tag 12345678901\n";
  const std::string receive = "r: recv 50000000b from 0 tag 12345678901\n";
  CHECK_THAT(goal("s requires c\n" + send + "c: calc 2000000", receive + "c: calc 4000000\nc requires r"),
             near(2 + 1 + 4));
  CHECK_THAT(goal(send + "a: calc 2000000\nb: calc 3000000\ns requires a\nb irequires s", receive),
             near(2 + 3));
  CHECK_THAT(goal("calc 2000000\ncalc 3000000\ncalc 4000000 cpu 1", ""), near(5));
  CHECK_THAT(goal(send, "a: recv 1b from -1 tag -1\nb: recv 1b from -1 tag -1\nb requires a",
                  "c: calc 3000000\ns: send 50000000b to 1\ns requires c"),
             near(4));

  CHECK_THROWS_WITH(goal("", "a: calc 1\nb: calc 1\nc: calc 1\nc requires a\na requires b\nb requires a"),
                    has("rank 1, node") && has("cycle") && !has("node c"));
  CHECK_THROWS_WITH(goal(send, ""), has("trace.txt:3:1: rank 0, node s: no receive of rank 1"));
  CHECK_THROWS_WITH(goal("", receive), has("rank 1, node r: no send of rank 0"));
  CHECK_THROWS_WITH(goal("s: send 1b to 3", ""), has("rank 0: expected a rank"));
  CHECK_THROWS_WITH(goal("a requires b", ""), has("no node is labeled"));
  CHECK_THROWS_WITH(goal(send + "x: recv 1b from 1\ns requires x", receive + "y: send 1b to 0\ny requires r"),
                    has("deadlocked") && has("rank 0 is at node x") && has("rank 1 is at node r"));
  CHECK_THROWS_WITH(replay_text("goal", "num_ranks 2\nrank 0 {\n}\nrank 1 {\nl1: calc 1"),
                    has("rank 1") && has("cut short"));
  CHECK_THROWS_WITH(replay_text("goal", "num_ranks 2\nrank 0 {\n}\n"), has("rank 1") && has("cut short"));
}

TEST_CASE("AICB blocks on tensor-parallel collectives and overlaps gradients") {
  const std::string head =
      "HYBRID_TRANSFORMER_FWD_IN_BCKWD model_parallel_NPU_group: 2 checkpoints: 1 0\n2\n";
  // Forward 1 + 1 + 1. Going back, row b's gradients take 6 over 4 replicas, and hide row a's 2.
  const std::string rows =
      "a -1 1000000 ALLREDUCE 50000000 2000000 ALLGATHER 0 0 NONE 0 0\nb\t-1 1000000 NONE 0 0 NONE 0 0 "
      "ALLREDUCE 200000000 500000";
  CHECK_THAT(replay_text("aicb", head + rows), near(9.5e-3));
  CHECK_THROWS_WITH(replay_text("aicb", head + rows.substr(0, 80)), has("trace.txt:4") && has("cut short"));
}

TEST_CASE("Chakra's process groups overlap, and a rank that never joins is named") {
  const ScratchFolder folder;
  const std::string groups = sized(
      number(1, 9) + part(2, "## process_group:init ##") + number(3, 1) +
      part(8, part(1, R"(['[{"pg_name": "1", "ranks": [4, 5, 6, 7]}, {"pg_name": "2", "ranks": []}]'])")));
  const auto write = [&](int rank, const std::string& nodes) {
    folder.write(fmt::format("run.{}.et", rank), sized(part(1, "1.0")) + groups + nodes);
  };
  for (int rank = 0; rank < 8; ++rank)
    write(rank, rank < 4 ? call(2, 2, 50'000'000, "2")
                         : call(2, 2, 50'000'000, "2", part(5, varint(1))) + call(1, 0, 200'000'000, "1"));
  for (const std::string name : {"run", "run.3.et", ""})
    CHECK_THAT(seconds(trace("chakra", folder.path(name))), near(6e-3 + 7e-3));
  const std::string yaml = trace("chakra", folder.path());
  CHECK_THROWS_WITH(run(yaml, {"jobs.0.trace.groups=" + folder.write("groups.json", R"({"1": [4, 5]})")}),
                    has("rank 6, node 1") && has("not in process group"));

  write(2, "");
  CHECK_THROWS_WITH(run(yaml), has("ranks 0-1, 3-7 in allgather, waiting for rank 2") && has("node 2"));
  write(2, call(2, 0, 400'000'000, "2"));
  CHECK_THROWS_WITH(run(yaml), has("rank 2, node 2") && has("meets the allgather"));
  write(2, call(2, 2, 1, "2", number(5, 3)) + sized(number(1, 3) + number(5, 2)));
  CHECK_THROWS_WITH(run(yaml), has("rank 2, node") && has("cycle"));
  write(2, call(2, 2, 1, "2").substr(0, 9));
  CHECK_THROWS_WITH(run(yaml), has("rank 2, after node 9") && has("cut short"));
  write(2, sized(number(1, 4) + number(3, 5) + attribute("comm_size", 8)));
  CHECK_THROWS_WITH(run(yaml), has("rank 2, node 4") && has("comm_dst"));
}

TEST_CASE("a Chakra attribute may have any numeric type, and a name need not be UTF-8") {
  const auto fixed = [](std::uint64_t field, auto value) {
    const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
    return varint(field * 8 + (sizeof value == 8 ? 1 : 5)) + std::string(bytes.begin(), bytes.end());
  };
  constexpr std::uint32_t size = 50'000'000;
  const ScratchFolder folder;
  // Fields 15 and 17 are zigzag-encoded: n is written as 2n.
  for (const std::string& value :
       {fixed(3, double{size}), fixed(5, float{size}), number(7, size), number(9, size), number(11, size),
        number(13, size), number(15, 2 * size), number(17, 2 * size), fixed(19, size),
        fixed(21, std::uint64_t{size}), fixed(23, size), fixed(25, std::uint64_t{size})}) {
    const std::string node = number(1, 1) + part(2, "caf\xE9") + number(3, 7) + attribute("comm_type", 0) +
                             part(10, part(1, "comm_size") + value) + part(99, "a later field");
    CHECK_THAT(seconds(trace("chakra", folder.write("a.0.et", sized(node)), "ranks: 2")), near(1e-3));
  }
}

TEST_CASE("a file that is no Chakra trace is refused") {
  const std::string node = sized(number(1, 1) + number(3, 4));
  CHECK_THROWS_WITH(replay_text("chakra", ""), has("is empty"));
  std::string json = R"({"schema": "1.0.1", "nodes": [)";
  for (int id = 0; id < 8; ++id) json += R"({"id": 1, "name": "aten::mm", "ctrl_deps": 0},)";
  CHECK_THROWS_WITH(replay_text("chakra", json + "{}]}"), has("PyTorch's JSON"));
  for (const std::string& rest :
       {std::string(20, '\xFF'), varint(1U << 29U), sized("\x0F"), varint(300).substr(0, 1)})
    CHECK_THROWS_WITH(replay_text("chakra", node + rest), has("after node 1") && has("damaged"));
}

TEST_CASE("a number too large for a rank is part of a Chakra file's name") {
  const ScratchFolder folder;
  const auto compute = [](std::uint64_t us) { return sized(number(1, 1) + number(3, 4) + number(7, us)); };
  folder.write("run.20250101120000.et", compute(1000));
  CHECK_THAT(seconds(trace("chakra", folder.write("run.20250102120000.et", compute(2000)), "ranks: 1")),
             near(2e-3));
}

TEST_CASE("a trace's all-to-all has the limit of any other") {
  const ScratchFolder folder;
  const std::string file = folder.write("a.0.et", call(1, 6, 1'000'000, ""));
  CHECK_THROWS_WITH(check_scenario(read(trace("chakra", file, "ranks: 8000", 8000))),
                    has("63,992,000 flows at once"));
}

TEST_CASE("an older Chakra trace runs on its control dependencies, and has no metadata") {
  const ScratchFolder folder;
  const auto compute = [](std::uint64_t id, const std::string& more) {
    return sized(number(1, id) + number(3, 4) + number(7, 1000) + attribute("stream", id) + more);
  };
  CHECK_THAT(seconds(trace("chakra", folder.write("old.0.et", compute(1, "") + compute(2, number(4, 1)) +
                                                                  compute(3, "")))),
             near(2e-3));
}

TEST_CASE("the public Chakra samples replay with their counts") {
  require_reference("traces");
  const auto replay = [](const std::string& path, const std::string& more = "") {
    return run(trace("chakra", reference("traces/chakra/" + path), more)).jobs[0];
  };
  constexpr double mebibyte = 1 << 20;
  const JobResult pytorch = replay("pytorch_rank0.0.et.gz", "ranks: 4");
  const Json counts = counts_of(pytorch);
  CHECK(Json{counts["nodes"], counts["host_nodes"], counts["dependencies"]} == Json{3664, 2448, 181'878});
  CHECK(counts["collectives"]["allreduce"]["count"] == 5);
  CHECK(counts["collectives"]["broadcast"]["count"] == 2);
  CHECK_THAT(pytorch.traffic->sent_bytes, near(6.0 * 102'228'128 + 3 * 212'904));
  CHECK_THAT(replay("all_reduce_8").time.seconds(), near(1.75 * mebibyte / line_rate));
  CHECK_THAT(
      replay("all_to_all_16/all_to_all", "groups: " + reference("traces/chakra/comm_group_sample.json"))
          .time.seconds(),
      near(15.0 / 16 * mebibyte / line_rate));
  const JobResult ring = replay("ring_sendrecv_8");
  const Json held = counts_of(ring);
  CHECK(Json{held["sends"]["count"], held["receives"]["count"], held["computes"]} ==
        Json{8 * 14, 8 * 14, 8 * 7});
  CHECK_THAT(ring.traffic->sent_bytes, near(8 * 1'835'008));
}

TEST_CASE("the public GOAL and AICB samples replay with their counts") {
  require_reference("traces");
  const auto goal = [](const std::string& name) {
    return run(trace("goal", reference("traces/goal/" + name + ".goal"))).jobs[0];
  };
  CHECK(counts_of(goal("binary_tree_32"))["sends"]["count"] == 31);
  CHECK_THAT(goal("binary_tree_32").traffic->sent_bytes, near(31));
  CHECK_THAT(goal("one_send").time.seconds(), near(80e6 / line_rate));
  CHECK(goal("comp").time > goal("one_send").time);
  CHECK_THAT(goal("non_blocking").time.seconds(), near(7e-6));

  const auto [name, ranks, rows, bytes] = GENERATE(table<std::string, int, std::uint64_t, std::int64_t>(
      {{"microAllReduce", 8, 2, 83'886'080},
       {"all_reduce", 16, 19, 2'147'479'552},
       {"G13B-M1-C01_GPT13B_megatron_tp8_pp1_mbs1_A100", 16, 92, 16'719'585'296},
       {"workload_analytical", 768, 1789, 349'722'230'800}}));
  const auto aicb = [](const std::string& file, int gpus) {
    return run(fmt::format(
                   "fabric: {{gpus: {0}}}\njobs: [{{trace: {{format: aicb, path: '{1}', ranks: {0}}}}}]",
                   gpus, reference("traces/aicb/" + file + ".txt")))
        .jobs[0];
  };
  const JobResult job = aicb(name, ranks);
  CHECK(counts_of(job)["nodes"] == rows);
  CHECK(collective_bytes(counts_of(job)) == bytes);
  CHECK_THROWS_WITH(aicb("L65B-M1-C05_Llama65B_megatron_tp8_pp1_mbs1_A100", 8),
                    has("declares 839 rows and holds 33"));
}

TEST_CASE("a streamed file reads the same in any encoding, across its blocks") {
  const ScratchFolder folder;
  std::string plain;
  std::string utf16 = "\xFF\xFE";
  for (int line = 0; line < 30'000; ++line) {
    plain += "a\xF0\x9F\x98\x80\n";
    utf16 += std::string("a\0\x3D\xD8\x00\xDE\r\0\n\0", 10);
  }
  const std::string path = folder.write("text", utf16);
  CHECK(read_text_file(path, {}) == plain);
}

TEST_CASE("compressed files may be concatenated, and are never misread when damaged") {
  const ScratchFolder folder;
  const std::string compressor = GENERATE("gzip", "xz");
  const auto compress = [&](const std::string& text) { return run_program({compressor}, text).out; };
  const auto decompress = [&](const std::string& bytes) {
    return read_text_file(folder.write("z", bytes), {});
  };
  std::string text;
  for (int line = 0; line < 30'000; ++line) text += fmt::format("{}\n", line * line);
  const std::string whole = compress(text);
  CHECK(decompress(whole + compress("") + whole + compress("")) == text + text);
  CHECK(decompress(compress("")).empty());

  const std::string small = compress("0,1,1000\n");
  for (std::size_t kept = 1; kept < small.size(); ++kept)
    CHECK_THROWS_WITH(decompress(small + small.substr(0, kept)), has("cut short"));
  for (std::size_t at = 100; at < whole.size(); at += whole.size() / 10) {
    std::string damaged = whole;
    damaged[at] ^= 1;
    CHECK_THROWS_AS(decompress(damaged), InputError);
  }
}

TEST_CASE("xz files of every preset open, and a larger dictionary is named as the cause") {
  const ScratchFolder folder;
  const auto round_trip = [&](const std::string& option) {
    return read_text_file(folder.write("z", run_program({"xz", option}, "text").out), {});
  };
  CHECK(round_trip("--lzma2=dict=64MiB,mf=hc3") == "text");
  CHECK_THROWS_WITH(round_trip("--lzma2=dict=128MiB,mf=hc3"), has("dictionary"));
}

}  // namespace

}  // namespace closim::tests
