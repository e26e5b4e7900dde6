#include <fmt/core.h>

#include <set>

#include "support/catch.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

std::string in_racks(int racks, const std::string& jobs) {
  return fmt::format(
      "fabric: {{racks: {}, host: gb200-nvl72}}\nnetwork: {{transport: ideal, routing: spray}}\njobs: [{}]",
      racks, jobs);
}

std::string experts_over(int ep, const std::string& placement = "packed") {
  return fmt::format("{{training: {{model: {{base: qwen3-235b, layers: 2}}, ep: {}}}, placement: {}}}", ep,
                     placement);
}

// The rack of each rank, by job.
std::vector<std::vector<std::uint32_t>> racks_of_ranks(const std::string& yaml) {
  const Scenario scenario = read(yaml);
  Warnings ignored;
  std::vector<std::vector<std::uint32_t>> racks;
  for (const PlacedJob& job : place_jobs(Cluster(scenario), scenario, ignored)) {
    racks.emplace_back();
    for (const GpuId gpu : job.gpus) racks.back().push_back(gpu.value / 72);
  }
  return racks;
}

TEST_CASE("with gpus_per_domain, each run of so many ranks has a rack to itself under every strategy") {
  const std::string strategy = GENERATE("packed", "random", "fragmented");
  const std::uint32_t count = GENERATE(64U, 70U);
  const std::string job = fmt::format(
      "{{traffic: {{pattern: shift, size: 1}}, placement: {{strategy: {}, gpus_per_domain: {}}}}}", strategy,
      count);
  std::set<std::uint32_t> used;
  for (const std::vector<std::uint32_t>& racks : racks_of_ranks(in_racks(21, fmt::format("{0}, {0}", job)))) {
    for (std::uint32_t rank = 0; rank < racks.size(); ++rank)
      CHECK(racks[rank] == racks[rank / count * count]);
    CHECK(racks.size() % count == 0);
    for (std::uint32_t rank = 0; rank < racks.size(); rank += count) CHECK(used.insert(racks[rank]).second);
  }
  CHECK(used.size() == 21);
}

TEST_CASE("a job without gpus_per_domain can have the GPUs that one with it leaves idle") {
  const auto racks = racks_of_ranks(
      in_racks(2, "{collective: {op: allreduce, size: 1, ranks: 128}, placement: {gpus_per_domain: 64}}, " +
                      collective("allreduce", "1")));
  CHECK(std::ranges::count(racks[1], 0) == 8);
  CHECK(std::ranges::count(racks[1], 1) == 8);
}

TEST_CASE("a gpus_per_domain that cannot be met is refused with the fix") {
  CHECK_THROWS_WITH(read(in_racks(2, experts_over(64, "{gpus_per_domain: 73}"))), has("only 72 GPUs"));
  CHECK_THROWS_WITH(read(in_racks(2, experts_over(8, "{gpus_per_domain: 64}")), {"fabric.host=dgx-h100"}),
                    has("only 8 GPUs") && has("gb300-nvl72"));
  CHECK_THROWS_WITH(run(in_racks(8, experts_over(64, "{gpus_per_domain: 64}")), {"jobs.0.training.dp=576"}),
                    has("only 512 are free") && has("gpus_per_domain"));
}

TEST_CASE("expert groups that each have a rack send no tokens through a NIC") {
  // Pipeline stages hold different parameters, so all that should leave a rack is one activation and its
  // gradient for each rank and microbatch: 4,096 tokens of 4,096 BF16 values.
  const Settings one_group_in_stage = {"jobs.0.training.pp=2", "jobs.0.training.sequence=4096"};
  const Result result = run(in_racks(2, experts_over(64, "{gpus_per_domain: 64}")), one_group_in_stage);
  const double pipeline_bytes = 128 * 2 * 4096.0 * 4096 * 2;
  CHECK_THAT(result.jobs[0].traffic.value().sent_bytes, near(pipeline_bytes));
  CHECK_FALSE(result.warnings.has("groups-straddle-racks"));
  CHECK(run(in_racks(2, experts_over(64, "{segment: 1}")), one_group_in_stage)
            .jobs[0]
            .traffic.value()
            .sent_bytes > 1.5 * pipeline_bytes);
}

TEST_CASE("groups that straddle racks lose their time to placement, and a remedy keeps them in racks") {
  // Nine groups of 64 fill eight racks, so the remedy needs one more.
  const auto [racks, job, needed] =
      GENERATE(table<int, std::string, int>({{2, experts_over(64), 2},
                                             {8, experts_over(64), 9},
                                             {8, experts_over(16), 9},
                                             {4, experts_over(128), 4},
                                             {2, collective("alltoall", "1GB", "group: 32"), 2}}));
  CAPTURE(racks, job);
  const std::string yaml = in_racks(racks, job);
  const Result result = what_if(yaml, {"jobs.0.placement.segment=1"});
  const LostTime lost = result.jobs[0].lost.value();
  CHECK(result.warnings.has("groups-straddle-racks"));

  const std::vector<Remedy> remedies = result.what_if.value();
  const auto remedy = std::ranges::find_if(
      remedies, [](const Remedy& one) { return one.name.starts_with("Keep each group"); });
  REQUIRE(remedy != remedies.end());
  const Result aligned = run(yaml, remedy->settings);
  CHECK(aligned.fabric.hosts == 18U * needed);
  CHECK(aligned.jobs[0].ranks == result.jobs[0].ranks);
  CHECK(aligned.jobs[0].time == remedy->jobs[0].time);
  CHECK_FALSE(aligned.warnings.has("groups-straddle-racks"));
  CHECK(lost.placement > Time{});
  CHECK(lost.placement == result.jobs[0].time - aligned.jobs[0].time);
}

TEST_CASE("groups that divide a rack are left as they are") {
  for (const std::string& yaml : {in_racks(2, experts_over(8)), in_racks(1, experts_over(64))}) {
    const Result result = run(yaml);
    CHECK(result.jobs[0].lost.value().placement == Time{});
    CHECK_FALSE(result.warnings.has("groups-straddle-racks"));
  }
}

}  // namespace

}  // namespace closim::tests
