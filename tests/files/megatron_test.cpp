// A Megatron-LM launch script gives what its flags would as keys.
#include "support/cli.hpp"
#include "support/imports.hpp"

namespace closim::tests {
namespace {

const std::string sample_script = TEST_DATA "/../../tools/fuzz/samples/pretrain.sh";

std::string launched(const std::string& arguments, const std::string& more = "") {
  return "fabric: {gpus: 16}\njobs: [{training: {megatron_args: " + arguments + ", " + more + "}}]";
}

TrainingSpec training_of(const std::string& yaml) { return spec_of<TrainingSpec>(*read(yaml).jobs[0].work); }

TEST_CASE("a launch script's variables, arrays, sums and branches are followed") {
  // Megatron's width for SwiGLU is 8/3 of the hidden size, rounded down to a multiple of 64.
  const Result keys =
      run("fabric: {gpus: 16}\njobs: [{training: {framework: megatron, tp: 2, sequence: 256, zero: 0, "
          "overlap: false, model: {layers: 8, hidden: 512, "
          "heads: 8, ffn: 1344, gated: true, tied: true, vocab: 1024, experts: 4, dense_layers: 3}}}]");
  const Result script = run(launched(sample_script));
  CHECK(script.jobs[0].time == keys.jobs[0].time);
  CHECK_THAT(warnings_of(script), has("may change the step: --mtp-num-layers."));
}

TEST_CASE("flags may be listed, and other keys override them") {
  const std::string flags =
      "[--num-layers 32, --tensor-model-parallel-size, 4, --pipeline-model-parallel-size=2, "
      "--num-layers-per-virtual-pipeline-stage 4, "
      "--use-distributed-optimizer, --fp8-format hybrid, --recompute-activations]";
  const TrainingSpec spec = training_of(launched(flags, "model: llama3-8b, tp: 2"));
  CHECK(spec.tp == 2);
  CHECK(spec.dp == 4);
  CHECK(spec.virtual_stages == 32 / 2 / 4);
  CHECK(spec.zero == 1);
  CHECK(spec.precision == Precision::fp8);
  CHECK(spec.recompute == Recompute::selective);
  CHECK(!spec.sequence_parallel);
}

TEST_CASE("a list of expert layers that repeats nothing does not stop the reader") {
  const std::string flags = "--num-layers 2 --hidden-size 512 --num-attention-heads 8 --num-experts 8";
  CHECK(training_of(launched("['" + flags + R"x( --moe-layer-freq "[0][1](*2"'])x")).dp == 16);
}

TEST_CASE("a script is never run, and what only running it would tell is refused") {
  const ScratchFolder folder;
  const std::string body =
      GENERATE("TP=$(touch ran; echo 4)", "TP=$1", "TP=2\nif [ -f big ]; then TP=4; fi", "TP=`touch ran`");
  folder.write("a.sh",
               body + "\npython pretrain_gpt.py --bf16 --tensor-model-parallel-size $TP --seq-length 128\n");
  folder.write("a.yaml", launched("a.sh", "model: llama3-8b"));
  CHECK_THAT(shell_in(folder, "\"$0\" check a.yaml").err,
             has("a.sh:") && has("--tensor-model-parallel-size"));
  CHECK(shell_in(folder, "\"$0\" check a.yaml --set jobs.0.training.tp=4").status == 0);
  CHECK(!std::filesystem::exists(folder.path("ran")));
}

TEST_CASE("a layout search keeps a script's sizes until they are freed") {
  const nlohmann::json json = cli_json({"layout", "-", "--simulations", "3"}, launched(sample_script));
  CHECK(json["chosen"]["scenario"]["jobs"][0]["training"]["tp"] == 2);
}

}  // namespace
}  // namespace closim::tests
