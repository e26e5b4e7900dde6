// Training jobs are placed, and run, as their frameworks and schedulers would have it.
#include <fmt/format.h>

#include "sim/analysis/result.hpp"
#include "support/catch.hpp"
#include "support/imports.hpp"
#include "support/scenarios.hpp"
#include "tools/report/result_report.hpp"

namespace closim::tests {
namespace {

const Settings published_dispatcher = {"jobs.0.training.dispatcher=deepep"};

TrainingSpec training_of(const std::string& keys) {
  return spec_of<TrainingSpec>(*read("fabric: {gpus: 64}\njobs: [{training: {" + keys + "}}]").jobs[0].work);
}

TrainingOutcome step_of(const std::string& yaml, const Settings& settings = {}) {
  return run(yaml + "\ndiagnose: false", settings).jobs[0].training.value();
}

TEST_CASE("Qwen3 235B on four GB200 racks takes about NVIDIA's 18 s with no placement key") {
  const std::string file = fault_input("experts-straddle/four-racks.yaml");
  const Result result = run(file, published_dispatcher);
  CHECK_FALSE(result.warnings.has("groups-straddle-racks"));
  CHECK_THAT(result.jobs[0].time.seconds(), near(18, 0.25));
  CHECK_THAT(seconds(file, {published_dispatcher[0], "jobs.0.training.expert_overlap=true"}), near(18, 0.1));
}

TEST_CASE(
    "where expert groups have no room, the headline says so, and the advice works and counts its GPUs") {
  const std::string file = fault_input("experts-straddle/a.yaml");
  const Settings shorter = {published_dispatcher[0], "jobs.0.training.global_batch=1024"};
  const Result result = what_if(file, shorter);
  const JobResult& job = result.jobs[0];
  CHECK_THAT(terminal_report(result).substr(0, 200), has("no room for whole groups"));
  CHECK_THAT(job.slowdown, near(1 / (1 - job.lost.value().total() / job.time)));

  const std::vector<Remedy>& remedies = result.what_if.value();
  CHECK(std::ranges::count(remedies, Settings{"jobs.0.training.expert_overlap=true"}, &Remedy::settings) ==
        1);
  const auto aligned = std::ranges::find(remedies, 32U, &Remedy::added_gpus);
  REQUIRE(aligned != remedies.end());
  Settings pasted = shorter;
  for (const std::string& setting : aligned->settings) {
    CHECK_THAT(std::ranges::find(result.warnings, "groups-straddle-racks", &Warning::code)->text,
               has("--set " + setting));
    pasted.push_back(setting);
  }
  const Result mended = run(file, pasted);
  CHECK_FALSE(mended.warnings.has("groups-straddle-racks"));
  CHECK(mended.jobs[0].time == job.best_time());
  CHECK_THAT(aligned->cost_usd, near(mended.fabric.bill.usd() + 32 * 40'000));
}

TEST_CASE("scattered jobs keep their groups whole too, and so does a job that follows another") {
  const std::string placement = GENERATE("packed", "random", "fragmented");
  const Scenario scenario =
      read(fmt::format("fabric: {{racks: 6, host: gb200-nvl72}}\njobs: [{}, {{training: {{model: qwen3-30b, "
                       "tp: 2, ep: 16, dp: 64}}, placement: {}}}]",
                       collective("allreduce", "1MB", "ranks: 52"), placement));
  const Cluster cluster(scenario);
  const std::vector<GpuId> gpus = place_ranks(cluster, scenario)[JobId{1}];
  for (std::size_t rank = 0; rank < gpus.size(); ++rank)
    CHECK(cluster.fabric().gpus()[gpus[rank]].domain == cluster.fabric().gpus()[gpus[rank / 32 * 32]].domain);
}

TEST_CASE("no framework dispatches with DeepEP or overlaps shared experts unless it is asked to") {
  const std::string framework = GENERATE("megatron", "torchtitan", "deepspeed");
  const std::string keys = "model: deepseek-v3, ep: 8, framework: " + framework;
  CHECK(training_of(keys).dispatcher == training_of(keys + ", dispatcher: alltoall").dispatcher);
  CHECK(training_of(keys).dispatcher != training_of(keys + ", dispatcher: deepep").dispatcher);
  CHECK_FALSE(training_of(keys).shared_expert_overlap);
}

TEST_CASE("torchtitan does not split experts among tensor-parallel ranks") {
  CHECK(training_of("model: qwen3-30b, tp: 2, ep: 8, framework: torchtitan").expert_tp == 1);
  CHECK(training_of("model: qwen3-30b, tp: 2, ep: 8, framework: megatron").expert_tp == 2);
}

TEST_CASE("torchtitan's hybrid sharding all-reduces after every micro-batch") {
  const auto sent = [](int microbatches) {
    return run(fmt::format("fabric: {{gpus: 16}}\njobs: [{{training: {{model: llama3-8b, framework: "
                           "torchtitan, shard: 8, global_batch: {}}}}}]",
                           16 * microbatches))
        .jobs[0]
        .traffic.value()
        .sent_bytes;
  };
  CHECK_THAT(sent(4), near(4 * sent(1), 1e-6));
}

TEST_CASE("Megatron's pipeline sends block unless there are virtual stages") {
  const std::string keys = "model: llama3-8b, pp: 4, framework: megatron";
  CHECK(training_of(keys).sends_block());
  CHECK_FALSE(training_of(keys + ", virtual_stages: 2").sends_block());
  const std::string yaml =
      "fabric: {hosts: 4, host: {gpus: 1, nics: 1, nic_speed: 25G}}\njobs: [{training: {global_batch: 32, " +
      keys + "}}]";
  // Blocking sends expose at least the 31 further activations that the first stage sends.
  CHECK(step_of(yaml).exposed_s.at(static_cast<std::size_t>(Purpose::pipeline)) >
        31 * 8192.0 * 4096 * 2 / (25e9 / 8));
}

TEST_CASE("DeepSpeed refuses a pipeline with ZeRO 2 or 3") {
  const int zero = GENERATE(1, 2, 3);
  const Result result =
      run(fmt::format("fabric: {{gpus: 16}}\njobs: [{{training: {{model: llama3-8b, framework: deepspeed, "
                      "tp: 4, pp: 2, zero: {}}}}}]",
                      zero));
  CHECK(obstacles_among(result.warnings).size() == (zero > 1 ? 1 : 0));
}

TEST_CASE("GPUs are compared on one release of the software") {
  const std::string yaml =
      "fabric: {gpus: 8, host: dgx-b200}\njobs: [{training: {model: qwen3-30b, ep: 8, precision: fp8, "
      "sequence: 4096, micro_batch: 4}}]";
  // The GB200 is the same chip, with peaks that are a ninth higher.
  const double gain = step_of(yaml).compute_s / step_of(yaml, {"fabric.host.gpu=gb200"}).compute_s;
  CHECK((gain >= 1 && gain <= 10.0 / 9));
  CHECK(step_of(yaml, {"jobs.0.training.software=nemo-26.04"}).compute_s > 1.1 * step_of(yaml).compute_s);
}

TEST_CASE("the B300 has 13,125 TFLOP/s in FP4") {
  CHECK_THAT(read("fabric: {gpus: 8, host: dgx-b300}").fabric.host.gpu.fp4_flops, near(13.1e15, 0.005));
}

}  // namespace
}  // namespace closim::tests
