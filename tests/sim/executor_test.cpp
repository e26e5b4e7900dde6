#include "sim/flow/flow_engine.hpp"
#include "sim/run/run.hpp"
#include "support/catch.hpp"
#include "support/scenarios.hpp"
#include "workloads/collectives/algorithms.hpp"

namespace closim::tests {
namespace {

constexpr Bytes one_millisecond{50'000'000};  // at line rate
constexpr Time millisecond = Time::nanoseconds(1'000'000);

// Runs a program for each rank on one switch.
JobEnd replay(std::vector<Program> programs, std::vector<Grouping> groupings = {}) {
  const Cluster cluster(read(simple("hosts: " + std::to_string(programs.size()))));
  PlacedJob job{JobId{0}, "job", {}, {}, Workload()};
  job.workload.programs = std::move(programs);
  job.workload.groupings = std::move(groupings);
  for (const GpuId gpu : cluster.fabric().gpus().ids()) {
    job.gpus.push_back(gpu);
    job.workload.program_of.add(gpu.value);
  }
  return run_pass(cluster, {&job, 1}, flow::make_flow_engine).ends[0];
}

TEST_CASE("a slow transfer delays what waits for it, and the critical path says by how much") {
  std::vector<Program> ranks(2);
  const std::array sent_after = {ranks[0].add({.duration = millisecond})};
  ranks[0].add({.kind = OpKind::send, .purpose = Purpose::pipeline, .peer = 1, .size = one_millisecond * 4},
               sent_after);
  // The message arrives at 5 ms, and 3 ms of other work hide part of the wait.
  const std::array inputs = {ranks[1].add({.kind = OpKind::receive, .peer = -1}),
                             ranks[1].add({.duration = millisecond * 3})};
  ranks[1].add({.duration = millisecond * 2}, inputs);
  const JobEnd end = replay(ranks);
  CHECK(end.finish == millisecond * 7);
  CHECK(end.critical_path.free == millisecond * 5);
  CHECK_THAT(end.critical_path.delay[static_cast<std::size_t>(Purpose::pipeline)], near(2e9, 1e-6));
}

TEST_CASE("collectives on overlapping groups end, and a member that never joins is named") {
  const Algorithm algorithm = GENERATE(from_range(algorithms().begin(), algorithms().end()));
  using enum CollectiveOp;
  const std::array ops = {allreduce, allgather, broadcast, alltoall};
  const CollectiveOp op =
      *std::ranges::find_if(ops, [&](CollectiveOp one) { return algorithm.supports(one); });
  const std::vector<Grouping> groupings = {Grouping::by(8, [](std::uint32_t rank) { return rank / 4; }),
                                           Grouping::by(8, [](std::uint32_t) { return 0U; })};
  std::vector<Program> ranks(8);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    std::array<OpId, 1> before;
    if (rank >= 4) {
      before[0] = ranks[rank].add({.kind = OpKind::collective,
                                   .collective = {op, algorithm_named(algorithm.name)},
                                   .size = one_millisecond * 4});
    }
    ranks[rank].add({.kind = OpKind::collective,
                     .collective = {CollectiveOp::allgather},
                     .grouping = 1,
                     .size = one_millisecond * 8},
                    before);
  }
  const double first = seconds(simple("hosts: 4", collective(std::string(name_of(op)), "200MB",
                                                             "algorithm: " + std::string(algorithm.name))));
  CHECK_THAT(replay(ranks, groupings).finish.seconds(),
             near(algorithm.name == "ring" ? 6e-3 + 7e-3 : first + 7e-3));
  ranks[2] = {};
  CHECK_THROWS_WITH(replay(ranks, groupings), has("ranks 0-1, 3-7 in allgather, waiting for rank 2"));
}

TEST_CASE("a receive with no send is a deadlock") {
  std::vector<Program> ranks(2);
  ranks[1].add({.kind = OpKind::receive, .peer = -1, .tag = 7});
  CHECK_THROWS_AS(replay(ranks), StuckError);
  CHECK_THROWS_WITH(replay(ranks), has("rank 1 waiting for message 7 from rank 0"));
}

}  // namespace
}  // namespace closim::tests
