// Each test meets an error or a warning of `closim collective`, and then does as it says.
#include "support/nccl_logs.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

const std::string sixteen_ranks = device_lines(0, 16) + result_row(1.875);

// A comparison warns, and a fit is refused, in the same words. With the `mended` flags both go through.
void check_contradiction(const LogComparison& comparison, Flags flags, const std::string& advice,
                         Flags mended, const std::string& job) {
  CHECK_THAT(comparison.job(flags), has(advice));
  flags.emplace_back("--fit");
  CHECK_THAT(comparison.refusal(flags), has("--fit needs the job that the log ran") && has(advice));
  mended.emplace_back("--fit");
  CHECK(comparison.job(mended).starts_with(job));
}

TEST_CASE("a fit refuses flags that contradict its log") {
  check_contradiction({sixteen_ranks}, {"--ranks", "8"}, "remove --ranks", {}, "1 x 16 on 2");
  check_contradiction({sixteen_ranks}, {"--set", "jobs.0.collective.group=8"}, "any --set", {},
                      "1 x 16 on 2");
  check_contradiction({sixteen_ranks}, {"--gpus-per-host", "4"}, "remove --gpus-per-host", {}, "1 x 16 on 2");
  check_contradiction({device_lines(0, 16) + result_row(1), "sendrecv"}, {"--ranks", "8"},
                      "lists 16 ranks, and the job has 8 ranks; remove --ranks", {}, "1 x 16 on 2");
  check_contradiction({result_row(1.875)}, {"--ranks", "8"}, "it fits 16 ranks",
                      {"--ranks", "16", "--gpus-per-host", "8"}, "1 x 16 on 2");
}

TEST_CASE("a fit asks for what its log does not show") {
  check_contradiction({result_row(1.5, 30'000)}, {}, "give --gpus-per-host", {"--gpus-per-host", "1"},
                      "1 x 4 on 4");
  // rccl-tests lists split communicators as one.
  check_contradiction({test_banner("all_reduce") + device_lines(0, 16) + result_row(1, 20'000)}, {},
                      "it fits 2 ranks in a communicator, so give the --ranks and --gpus-per-host of one",
                      {"--ranks", "2", "--gpus-per-host", "1"}, "1 x 2 on 2");
}

TEST_CASE("a log of another operation names those that it may be") {
  const std::string gather = device_lines(0, 16) + result_row(15.0 / 16, 4000, "none");
  CHECK_THAT(LogComparison{gather}.refusal({"--fit"}),
             has("redop is none") && has("may be allgather, alltoall"));
  CHECK_THAT(LogComparison{test_banner("all_gather") + gather}.refusal(),
             has("no allreduce test; ask for allgather"));
  CHECK_THAT(LogComparison{test_banner("all_gather") + gather + sixteen_ranks}.refusal({"--test", "1"}),
             has("ask for allgather"));
  CHECK(LogComparison{gather, "allgather"}.job({"--fit"}) == "1 x 16 on 2");
  CHECK_THAT((LogComparison{sixteen_ranks, "broadcast"}.refusal({"--fit"})), has("may be allreduce"));
  CHECK_THAT((LogComparison{sixteen_ranks, "alreduce"}.refusal()), has("did you mean 'allreduce'"));
  CHECK(LogComparison{test_banner("my_build") + sixteen_ranks}.job() == "1 x 16 on 2");
}

TEST_CASE("groups with no stride are compared one at a time") {
  const LogComparison masked{device_lines(0, 16, 8, [](int rank) { return rank & 5; }) + result_row(1.5)};
  CHECK_THAT(masked.refusal(), has("compare the first alone with --ranks 4"));
  CHECK_THAT(masked.job({"--ranks", "4"}), has("1 x 4 on 2") && has("other groups are left out"));
  const LogComparison cut{device_lines(0, 3, 8, [](int rank) { return rank; }) + result_row(1)};
  CHECK_THAT(cut.refusal(), has("--ranks 2, and its ranks on each host as --gpus-per-host"));
  CHECK_THAT(cut.job({"--ranks", "2", "--gpus-per-host", "1"}), has("1 x 2 on 2"));
}

TEST_CASE("a log that cannot be compared says how to make one that can") {
  const auto [log, advice] = GENERATE(table<std::string, std::string>(
      {{R"({"results": [{"size": 8, "count": 2, "type": "float"}]})", "that nccl-tests wrote with -J"},
       {"size,time\n8,2\n", "give what a program such as all_reduce_perf prints"},
       {sixteen_ranks.substr(0, sixteen_ranks.size() - 50), "give the whole log"},
       {"# size count type redop root cputime algbw busbw\n" + sixteen_ranks, "without -C"},
       {device_lines(0, 1) + result_row(0) + device_lines(0, 1) + result_row(0), "a build with MPI=1"},
       {test_banner("all_reduce") + device_lines(0, 16) + result_row(0.7),
        "give the log as the test printed it"},
       {device_lines(0, 4) + "# Rank 4 Pid 1 on b\n# Rank 5 Pid 1 on c\n" + result_row(allreduce_ratio(6)),
        "with as many on each"}}));
  CHECK_THAT(LogComparison{log}.refusal({"--fit"}), has(advice));
  CHECK(LogComparison{sixteen_ranks}.job() == "1 x 16 on 2");
}

TEST_CASE("a scenario or a flag that does not suit the log says what to change") {
  const LogComparison comparison{sixteen_ranks};
  CHECK_THAT(comparison.refusal({"-e", "1M"}), has("widen them"));
  CHECK(comparison.job({"-e", "1G"}) == "1 x 16 on 2");
  CHECK_THAT(comparison.refusal({"--ranks", "1"}), has("give --ranks 2 or more"));
  CHECK(comparison.job({"--ranks", "16"}) == "1 x 16 on 2");
  CHECK_THAT(comparison.refusal({"--fit", "--set", "network.transport=ideal"}),
             has("the cluster's own transport"));
  CHECK(comparison.job({"--fit", "--set", "network.transport=roce"}) == "1 x 16 on 2");
  const LogComparison small{sixteen_ranks, "allreduce", "gpus: 8"};
  CHECK_THAT(small.refusal(), has("needs 16 GPUs") && has("raise fabric.gpus"));
  CHECK(small.job({"--set", "fabric.gpus=16"}) == "1 x 16 on 2");
  for (const Flags& flags : {Flags{"collective", "tiny", "allreduce", "--fit"},
                             Flags{"collective", "tiny", "allreduce", "--test", "1"}})
    CHECK_THAT(cli(flags).err, has("add --compare LOG"));
  CHECK(comparison.job({"--test", "1"}) == "1 x 16 on 2");
}

TEST_CASE("a range of sizes that cannot be run says which flag to change") {
  const auto sizes = [](const std::string& last, const std::string& factor) {
    return Flags{"collective", "tiny", "allreduce", "-b", "1M", "-e", last, "-f", factor};
  };
  CHECK_THAT(cli(sizes("1K", "2")).err, has("raise -e"));
  CHECK_THAT(cli(sizes("4M", "1")).err, has("a factor above 1"));
  CHECK_THAT(cli(sizes("4M", "1.0001")).err, has("a larger factor"));
  CHECK(cli_json(sizes("4M", "2"))["rows"].size() == 3);
}

}  // namespace
}  // namespace closim::tests
