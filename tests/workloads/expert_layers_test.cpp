// How a training job lays out its experts, reaches them and computes them.
#include <algorithm>
#include <set>

#include "support/catch.hpp"
#include "support/scenarios.hpp"
#include "workloads/training/rank_groups.hpp"
#include "workloads/training/sizes.hpp"

namespace closim::tests {
namespace {

std::string mixture_job(const std::string& fabric, const std::string& keys) {
  return "diagnose: false\nfabric: {" + fabric +
         "}\njobs: [{training: {model: {layers: 4, hidden: 2048, heads: 32, kv_heads: 4, gated: true, vocab: "
         "1024, experts: 128, top_k: 8, expert_ffn: 768}, sequence: 4096, " +
         keys + "}}]";
}

using Ranks = std::vector<std::uint32_t>;

// The group of rank 0.
Ranks first_group(const std::string& yaml, TrainingGrouping grouping) {
  const std::vector<Grouping> groupings = group_ranks(spec_of<TrainingSpec>(*read(yaml).jobs[0].work), 1);
  Ranks ranks;
  for (const TpGroupId member : groupings[grouping].members.at(0)) ranks.push_back(member.value);
  return ranks;
}

TEST_CASE("experts fold over tensor- and context-parallel ranks") {
  const std::string yaml =
      mixture_job("gpus: 8", GENERATE("tp: 4", "cp: 4") + std::string(", ep: 8, global_batch: 8"));
  const auto spec = spec_of<TrainingSpec>(*read(yaml).jobs[0].work);
  CHECK(spec.dp == 2);
  CHECK(held_expert_parameters(spec, {.layers = 1}) == 16 * 3.0 * 2048 * 768);
  CHECK(first_group(yaml, expert_grouping) == Ranks{0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(run(yaml).jobs[0].training->exposed_s[static_cast<std::size_t>(Purpose::expert)] > 0);
}

// Megatron's expert ranks run expert_tp, ep, then their replicas.
TEST_CASE("folded experts have groups of their own") {
  const std::string yaml = mixture_job("gpus: 32", "framework: megatron, tp: 4, pp: 2, expert_tp: 2, ep: 4");
  CHECK(first_group(yaml, expert_tensor_grouping) == Ranks{0, 1});
  CHECK(first_group(yaml, expert_grouping) == Ranks{0, 2, 4, 6});
  CHECK(first_group(yaml, expert_shard_grouping) == Ranks{0, 8});
  CHECK(first_group(yaml, shard_grouping) == Ranks{0, 4, 8, 12});
  CHECK_THROWS_WITH(read(mixture_job("gpus: 32", "tp: 2, dp: 3, ep: 4")),
                    has("a dp that is a multiple of 2"));
}

TEST_CASE("without a framework or expert_tp, experts are split by tp and lie along dp") {
  const std::string yaml = mixture_job("gpus: 16", "tp: 2, cp: 2, ep: 4");
  CHECK(first_group(yaml, expert_grouping) == Ranks{0, 4, 8, 12});
  CHECK(first_group(yaml, expert_shard_grouping) == Ranks{0, 2});
}

TEST_CASE("each expert layer of a training job sends the bytes of its dispatcher") {
  const auto sent_by_one_dispatch = [](const std::string& dispatcher) {
    const Recording recording = record(
        "fabric: {gpus: 16}\nnetwork: {transport: ideal}\njobs: [{training: {"
        "model: {layers: 3, hidden: 4096, heads: 32, vocab: 1, experts: 256, top_k: 8, expert_ffn: 256}, "
        "sequence: 4096, ep: 16, zero: 0, overlap: false, dispatcher: " +
        dispatcher + "}}]");
    std::set<double> starts;
    double bytes = 0;
    for (const Recording::Flow& flow : recording.flows) {
      if (flow.source < 8 && flow.destination >= 8) starts.insert(flow.start);
    }
    CHECK(starts.size() >= 3 * 4);  // each layer has its own, out and back in both passes
    for (const Recording::Flow& flow : recording.flows)
      bytes += flow.source < 8 && flow.destination >= 8 && flow.start == *starts.begin()
                   ? static_cast<double>(flow.bytes)
                   : 0;
    return bytes / 8;
  };
  CHECK_THAT(sent_by_one_dispatch("alltoall"), near(134e6, 0.005));
  CHECK_THAT(sent_by_one_dispatch("deepep"), near(33.5e6, 0.005));
}

TEST_CASE(
    "expert overlap hides the all-to-alls of all but a lone pass, and costs compute the SMs that they hold") {
  const std::string yaml = mixture_job("gpus: 16", "ep: 16, global_batch: 256, measured: {forward: 10ms}");
  const auto step_with = [&](const Settings& settings) { return *run(yaml, settings).jobs[0].training; };
  const auto exposed = [](const TrainingOutcome& step) {
    return step.exposed_s[static_cast<std::size_t>(Purpose::expert)];
  };
  const TrainingOutcome plain = step_with({});
  const TrainingOutcome overlapped =
      step_with({"jobs.0.training.expert_overlap=true",
                 "fabric.host={base: dgx-h100, gpu: {communication_sm_share: 0.1}}"});
  CHECK(exposed(overlapped) < exposed(plain) / 8);
  // 15 of the 16 microbatches' worth of all-to-alls hold a tenth of the GPU for twice their time alone.
  CHECK_THAT(overlapped.compute_s - plain.compute_s, near(0.1 * 2 * exposed(plain) * 15 / 16, 0.15));
}

TEST_CASE("shared experts compute while the tokens are dispatched") {
  const auto exposed = [](const std::string& shared) {
    return run(mixture_job("gpus: 16", "ep: 16"), {"jobs.0.training.model.shared_experts=" + shared})
        .jobs[0]
        .training->exposed_s[static_cast<std::size_t>(Purpose::expert)];
  };
  CHECK_THAT(exposed("64"), near(exposed("0") / 2, 0.05));
}

TEST_CASE("the same operations take longer in many narrow experts than in few wide ones") {
  const auto compute = [](const Settings& settings) {
    return run(mixture_job("gpus: 8", "ep: 8"), settings).jobs[0].training->compute_s;
  };
  CHECK(compute({}) > 1.05 * compute({"jobs.0.training.model.experts=16", "jobs.0.training.model.top_k=1",
                                      "jobs.0.training.model.expert_ffn=6144"}));
}

TEST_CASE("keys for experts are refused on a dense model") {
  CHECK_THROWS_WITH(read("fabric: {gpus: 8}\njobs: [{training: {model: llama3-8b, dispatcher: alltoall}}]"),
                    has("no experts"));
}

}  // namespace
}  // namespace closim::tests
