#include "support/nccl_logs.hpp"

#include "base/csv.hpp"
#include "base/input_file.hpp"
#include "sim/calibration/nccl_log.hpp"
#include "support/imports.hpp"
#include "support/reference.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

LogComparison fault_log(const std::string& name) {
  return {read_text_file(fault_input(name), {}), "allreduce", "hosts: 2, host: dgx-h100, switch: sn5600"};
}

void check_busbw(const nlohmann::json& result, std::size_t rows, double gbyte_s) {
  CHECK(result["rows"].size() == rows);
  for (const nlohmann::json& row : result["rows"])
    CHECK_THAT(row["measured_busbw_gbyte_s"].get<double>(), near(gbyte_s, 2e-4));
}

TEST_CASE("a row of nccl-tests is joined across the debug lines and tags that interrupt it") {
  const LogComparison info = fault_log("nccl-debug-line-in-row/info.log");
  CHECK(info.job() == "1 x 16 on 2");
  check_busbw(info.result(), 3, 460);

  const std::string debug = "10-4-3-3:97:97 [0] NCCL INFO Channel 00/02 : 8 4 via P2P\n";
  const std::string start = "  1000000000  250000000  float  sum  -1";
  const std::string times = "  4000.0  250.00  437.50  0";
  const std::string tag = "[1,0]<stdout>:";
  const std::vector<std::string> rows = {
      start + debug + debug + times + debug + times,
      start + "NCCL version 2.27.3+cuda12.9\n\nnode0:1:1 [0] misc/ibvwrap.cc:94 NCCL WARN failed\n" + times,
      tag + start + tag + times + tag + times,
      " 0: " + start + "\n12: " + debug + " 0: " + times,
      "2025-01-01T12:00:08Z [pod/launcher] " + start + times,
      "[0] " + start + times + "  3990.0  4010.0  4009.0  0.12" + times + "  2025-01-01 12:00:08",
      "1000000000\t250000000\tfloat\tsum\t-1\t4.0e+03\t250.0\t437.5\tN/A"};
  for (const std::string& row : rows) {
    CAPTURE(row);
    const LogComparison comparison{device_lines(0, 8) + row + '\n'};
    CHECK(comparison.job() == "1 x 8 on 1");
    check_busbw(comparison.result(), 1, 437.5);
  }
}

TEST_CASE("a row without times is left out with a warning, and a row that is commented out is no row") {
  const std::string cut = "   500000000     125000000     float     sum      -1\n";
  const LogComparison comparison{device_lines(0, 8) + cut + "# " + result_row(1.75, 8000) + result_row(1.75)};
  CHECK_THAT(comparison.job(), has("on line 9") && has("leaves out 1 row"));
  check_busbw(comparison.result(), 1, 437.5);
}

TEST_CASE("rows may have any type, and times from before 2019 are milliseconds") {
  check_busbw(fault_log("nccl-row-dialects/fp8.log").result(), 3, 460);
  const LogComparison old = fault_log("nccl-row-dialects/old.log");
  CHECK_THAT(old.job(), has("1 x 2 on 1 [\"The log's GPU is 'Tesla V100'"));
  CHECK_THAT(old.result()["rows"][0]["measured_time_s"].get<double>(), near(6.710e-3));
  check_busbw(old.result(), 1, 40.01);
  const LogComparison small{device_lines(0, 2) + "4 1 float sum 0.512 0.00 0.00 0e+00\n"};
  CHECK_THAT(small.result()["rows"][0]["measured_time_s"].get<double>(), near(0.512e-3));
  // The root, 1, is not the time, although 1,000 B in 1 us would be the 1.00 that follows it.
  const LogComparison rooted{device_lines(0, 2) + "1000 250 float 1 1.00 1.00 1.00 0e+00\n", "broadcast"};
  CHECK_THAT(rooted.result()["rows"][0]["measured_time_s"].get<double>(), near(1e-6));
}

TEST_CASE("an allgather from before June 2020 prints its bus bandwidth twice") {
  // 7/8 of a gigabyte in 10 ms.
  const LogComparison old{"1000000000 31250000 float 10000 87.50 87.50 0e+00\n", "allgather", "hosts: 1"};
  CHECK(old.job() == "1 x 8 on 1");
  check_busbw(old.result(), 1, 87.5);
}

TEST_CASE("of several tests with one name, --ranks or --test chooses") {
  const LogComparison two = fault_log("nccl-repeated-test/named2.log");
  CHECK_THAT(two.refusal(), has("add --test with 1 (line 1, 8 ranks) or 2 (line 21, 16 ranks)"));
  for (const Flags& flags : {Flags{"--ranks", "16"}, Flags{"--test", "2"}}) {
    CHECK(two.job(flags) == "1 x 16 on 2");
    check_busbw(two.result(flags), 3, 460);
  }
  check_busbw(two.result({"--test", "1"}), 3, 470);
  CHECK_THAT(two.refusal({"--test", "3"}), has("from 1 to 2"));
  CHECK_THAT(two.refusal({"--ranks", "4"}), has("add --test"));
}

TEST_CASE("unnamed tests are told apart by their bus ratio, and cycles of one test stay together") {
  const LogComparison joined{result_row(1.75) + result_row(0.875, 2000, "none") + result_row(1.875)};
  CHECK_THAT(joined.refusal(), has("1 (line 1, 8 ranks) or 3 (line 3, 16 ranks)"));
  check_busbw(joined.result({"--test", "3"}), 1, 468.75);
  check_busbw(LogComparison{joined.log, "allgather"}.result(), 1, 437.5);
  check_busbw(LogComparison{result_row(1.75) + result_row(1.75)}.result(), 2, 437.5);
}

TEST_CASE("split communicators run at once, as the log places them") {
  const LogComparison rails = fault_log("nccl-split-groups/split.log");
  CHECK(rails.job() == "8 x 2 on 2");
  check_busbw(rails.result(), 3, 48);
  CHECK(std::abs(rails.result()["comparison"]["peak_busbw_error"].get<double>()) < 0.02);
  CHECK(!rails.result({"--fit"})["fit"]["overrides"].contains("fabric.host.gpu.nvlink_efficiency"));
  CHECK(rails.job({"--ranks", "16"}) == "8 x 2 on 2");
  CHECK_THAT(rails.job({"--ranks", "2"}), has("1 x 2 on 2") && has("other groups are left out"));

  // Two NICs of 50 GB/s serve each host's eight GPUs. A ring sends 2(n-1)/n of its buffer out of each host.
  const auto [mask, ranks, seconds] =
      GENERATE(table<int, int, double>({{7, 2, 8 * 1.0 / 100}, {6, 4, 4 * 1.5 / 100}}));
  const LogComparison shared{
      device_lines(0, 16, 8, [m = mask](int rank) { return rank & m; }) + result_row(allreduce_ratio(ranks)),
      "allreduce", "hosts: 2, host: {gpus: 8, nics: 2, nic_speed: 400G}"};
  const nlohmann::json result = shared.result({"--set", "network.transport=ideal", "--algorithm", "ring"});
  CHECK(result["groups"] == 16 / ranks);
  CHECK_THAT(result["rows"][0]["time_s"].get<double>(), near(seconds, 1e-6));
}

TEST_CASE("ranks that a launcher deals out to the hosts in turn are grouped by host") {
  std::string log;
  for (int rank = 0; rank < 8; ++rank)
    log += fmt::format("# Rank {} Group {} Pid 1 on node{} device {}\n", rank, rank % 2, rank % 2, rank / 2);
  const nlohmann::json result = LogComparison{log + result_row(1.5)}.result();
  const nlohmann::json& job = result["scenario"]["jobs"][0];
  CHECK((job["collective"]["group"] == 4 && job["collective"]["stride"] == 1 &&
         job["placement"]["gpus_per_host"] == 4));
}

TEST_CASE("hosts that share a name are told apart by their GPUs") {
  CHECK(LogComparison{
            "# Rank 0 Pid 1 on pod device 0\n# Rank 1 Pid 2 on pod device 1\n# Rank 2 Pid 1 on pod device 0\n"
            "# Rank 3 Pid 2 on pod device 1\n" +
            result_row(1.5)}
            .job() == "1 x 4 on 2");
}

TEST_CASE("an excerpt's ranks follow from its bus ratio") {
  CHECK_THAT(LogComparison{device_lines(0, 8) + result_row(1.875)}.job(),
             has("1 x 16 on 2") && has("lists only 8"));
  CHECK_THAT(LogComparison{device_lines(0, 5, 4) + result_row(1.875)}.job(), has("1 x 16 on 4"));
  CHECK_THAT(
      (LogComparison{device_lines(0, 2) + "...\n" + device_lines(23, 24) + result_row(1), "broadcast"}.job()),
      has("1 x 24 on 3"));
  CHECK_THAT(LogComparison{device_lines(0, 10, 8, [](int rank) { return rank % 8; }) + result_row(1.5)}.job(),
             has("8 x 4 on 4"));
  CHECK(LogComparison{result_row(allreduce_ratio(32))}.job() == "1 x 32 on 4");
  // The digits leave 124 to 132 ranks, of which only 128 fill their hosts.
  CHECK_THAT((LogComparison{result_row(allreduce_ratio(128), 16'000), "allreduce", "hosts: 32"}.job()),
             has("1 x 128 on 16"));
}

TEST_CASE("each published log's bus ratio fits the ranks that its source states") {
  require_reference("nccl-tests");
  const std::string text = read_text_file(reference("nccl-tests/manifest.csv"), {});
  for (CsvReader row(text, "manifest.csv", {"file", "collective", "nodes", "gpus_per_node"}, {});
       row.next_row();) {
    const std::string file(row.cell(0));
    CAPTURE(file);
    const auto op = static_cast<CollectiveOp>(find_name(row.cell(1), collective_op_names()).value_or(0));
    const NcclLog log = read_nccl_log(reference("nccl-tests/" + file), {}, op);
    const int stated = std::stoi(std::string(row.cell(2))) * std::stoi(std::string(row.cell(3)));
    CHECK(log.warnings.empty());
    // This one's 596.10 / 300.40 is 2 x 127 / 128, although its source speaks of 36 hosts.
    CHECK(ranks_by_ratio(log, op).holds(file.starts_with("gb200_36n") ? 128
                                                                      : static_cast<std::uint32_t>(stated)));
  }
}

TEST_CASE("a collective's groups may take every so many ranks") {
  const auto eight_gpus = [](const std::string& keys) {
    return "fabric: {hosts: 2, host: {gpus: 4, nics: 4, nic_speed: 400G}}\nnetwork: {transport: "
           "ideal}\njobs: [" +
           collective("sendrecv", "50MB", keys) + "]";
  };
  const Recording rails = record(eight_gpus("group: 2, stride: 4"));
  CHECK_THAT(rails.result.jobs[0].time.seconds(), near(1e-3));
  CHECK(rails.flows.size() == 8);
  for (const Recording::Flow& flow : rails.flows) CHECK((flow.source ^ flow.destination) == 4);

  CHECK_THROWS_WITH(read(eight_gpus("stride: 4")), has("remove 'stride'"));
  CHECK_THROWS_WITH(read(eight_gpus("group: 4, block: 2")), has("remove 'block'"));
  CHECK_THROWS_WITH(read(eight_gpus("group: 4, stride: 4, block: 3")), has("give 4 or a divisor"));
  CHECK_THROWS_WITH(read(eight_gpus("ranks: 4, group: 2, stride: 4")), has("take 8 ranks at a time"));
  CHECK_THROWS_WITH(read(eight_gpus("group: 1000000, stride: 1000000")), has("lower 'stride'"));
  for (const char* const keys :
       {"", "group: 4", "group: 4, stride: 4, block: 2", "ranks: 8, group: 2, stride: 4"})
    CHECK(run(eight_gpus(keys)).jobs[0].ranks == 8);
}

}  // namespace
}  // namespace closim::tests
