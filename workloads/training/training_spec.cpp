#include "workloads/training/training_spec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"

namespace closim {
namespace {

// Each pass is a few operations in its stage's program, and programs are held in memory.
constexpr std::uint64_t most_passes = 1'000'000;

void read_layout(Section& training, std::uint32_t offered, TrainingSpec& spec) {
  spec.tp = training.count("tp");
  spec.cp = training.count("cp");
  spec.pp = training.count("pp");
  spec.ep = training.count("ep");
  spec.order = read_rank_order(training);
  const std::uint64_t replica = std::uint64_t{spec.tp} * spec.cp * spec.pp;
  training.fill("dp", std::to_string(std::max<std::uint64_t>(offered / replica / spec.ep, 1) * spec.ep));
  spec.dp = training.count("dp");
  if (replica * spec.dp > 1'000'000'000) {
    training.fail("dp", fmt::format("tp x cp x pp x dp is {} GPUs; lower one of them",
                                    format_count(replica * spec.dp)));
  }
  spec.ranks = static_cast<std::uint32_t>(replica * spec.dp);
  spec.virtual_stages = training.count("virtual_stages");
  if (spec.model.heads % spec.tp != 0) {
    training.fail("tp",
                  fmt::format("the model's {} heads cannot be split {} ways; choose a tp that divides them",
                              spec.model.heads, spec.tp));
  }
  if (spec.pp == 1 && spec.virtual_stages > 1) {
    training.fail("virtual_stages", "virtual stages need a pipeline; raise pp, or remove virtual_stages");
  }
  if (spec.pp * spec.virtual_stages > spec.model.layers + 2) {
    training.fail("pp",
                  fmt::format("{} layers, the embedding and the head cannot fill {} stages; lower pp or "
                              "virtual_stages",
                              spec.model.layers, format_count(std::uint64_t{spec.pp} * spec.virtual_stages)));
  }
}

void read_batch(Section& training, TrainingSpec& spec) {
  spec.sequence = training.count("sequence");
  spec.micro_batch = training.count("micro_batch");
  spec.iterations = training.count("iterations");
  const std::uint64_t round = std::uint64_t{spec.dp} * spec.micro_batch;
  training.fill("global_batch", std::to_string(round * spec.pp));
  spec.global_batch = training.count("global_batch");
  if (spec.global_batch % round != 0) {
    training.fail(
        "global_batch",
        fmt::format("{} sequences do not divide among {} replicas in microbatches of {}; use a multiple "
                    "of {}, such as {}",
                    format_count(spec.global_batch), format_count(spec.dp), spec.micro_batch,
                    format_count(round), divide_up<std::uint64_t>(spec.global_batch, round) * round));
  }
  if (spec.sequence % spec.cp != 0) {
    training.fail("cp", fmt::format("a sequence of {} cannot be split {} ways; choose a cp that divides it",
                                    spec.sequence, spec.cp));
  }
  const std::uint64_t passes =
      std::uint64_t{spec.microbatches()} * spec.pp * spec.virtual_stages * spec.iterations;
  if (passes > most_passes) {
    training.fail("global_batch", fmt::format("a pipeline would run {} passes, and the limit is {}; lower "
                                              "global_batch (it counts sequences, not tokens) or iterations",
                                              format_count(passes), format_count(most_passes)));
  }
}

void read_experts(Section& training, TrainingSpec& spec) {
  const Model& model = spec.model;
  if (model.experts == 0) {
    if (spec.ep > 1)
      training.fail("ep", "this model has no experts; remove ep, or take a model such as mixtral-8x22b");
    if (training.has("expert_skew"))
      training.fail("expert_skew", "this model has no experts; remove expert_skew");
    return;
  }
  if (model.experts % spec.ep != 0)
    training.fail(
        "ep", fmt::format("the model's {} experts cannot be split {} ways; choose an ep that divides them",
                          model.experts, spec.ep));
  if (spec.dp % spec.ep != 0)
    training.fail("ep", fmt::format("experts are spread over the {} data-parallel replicas; choose an ep "
                                    "that divides that, or another dp",
                                    spec.dp));
  spec.expert_skew = training.number("expert_skew");
  if (const double most = 1.0 * model.experts / model.top_k; spec.expert_skew > most) {
    training.fail(
        "expert_skew",
        fmt::format("an expert that every token visits has {:.4g} times the mean load; give at most that",
                    most));
  }
}

void read_stragglers(Section stragglers, TrainingSpec& spec) {
  spec.stragglers = stragglers.one_of({"count", "share"}) == "count"
                        ? stragglers.count("count")
                        : static_cast<std::uint32_t>(std::ceil(stragglers.share("share") * spec.ranks));
  spec.straggler_slowdown = stragglers.number("slowdown");
  if (spec.stragglers > spec.ranks)
    stragglers.fail("count",
                    fmt::format("the job has only {}; give at most that", format_count(spec.ranks, "GPU")));
}

MeasuredTimes read_measured(Section measured) {
  const Time forward = measured.time("forward");
  measured.fill("backward", format_seconds_exactly(forward * 2) + "s");
  const MeasuredTimes times{forward, measured.time("backward")};
  if (std::max(times.forward, times.backward) > Time{100 * Time::per_second})
    measured.fail({}, "a layer cannot take over 100 s; give the time of one layer and one microbatch");
  return times;
}

const Schema& stragglers_schema() {
  static const Schema schema{.name = "stragglers",
                             .keys = {
                                 {"count", Type::count, "", "How many GPUs are slow. The seed picks them."},
                                 {"share", Type::share, "", "The same as a share of the job's GPUs.", 0, 1},
                                 {"slowdown", Type::number, "", "Multiplies their compute time.", 1, 1000},
                             }};
  return schema;
}

const Schema& measured_schema() {
  static const Schema schema{
      .name = "measured",
      .keys = {
          {"forward", Type::time, "",
           "One layer's forward pass for one microbatch on one GPU, without communication."},
          {"backward", Type::time, "",
           "Its backward pass, with any recomputation. The default is twice `forward`."},
      }};
  return schema;
}

}  // namespace

const Schema& training_schema() {
  static const Schema schema{
      .name = "training",
      .keys = {
          section_key("model", "", "The model: a catalog name, a Hugging Face config.json or a mapping.",
                      model_schema()),
          {"tp", Type::count, "1", "Tensor-parallel size.", 1, 4096},
          {"cp", Type::count, "1", "Context-parallel size.", 1, 4096},
          {"pp", Type::count, "1", "Pipeline stages.", 1, 4096},
          {"dp", Type::count_or_auto, "", "Data-parallel replicas. The default fills the free GPUs.", 1, 1e7},
          {"ep", Type::count, "1", "Expert-parallel size. It divides dp.", 1, 1e5},
          {"expert_skew", Type::number, "1", "The tokens that the busiest expert gets, over the mean.", 1},
          {"rank_order", Type::text, "tp-cp-ep-pp-dp",
           "The dimensions from the innermost out. One that leaves out ep has it just inside dp."},
          {"virtual_stages", Type::count, "1", "Chunks of the model on each stage; above 1 interleaves.", 1,
           1024},
          {"sequence", Type::count, "8192", "Tokens in a sequence.", 1, 1e7},
          {"global_batch", Type::count, "", "Sequences in a step. The default gives pp microbatches.", 1},
          {"micro_batch", Type::count, "1", "Sequences in a microbatch.", 1, 4096},
          choice_key("precision", "bf16", "Of the layers' matrix products.", {"bf16", "fp8"}),
          choice_key("gradient_precision", "bf16", "Of the gradients that replicas exchange.",
                     {"bf16", "fp32"}),
          choice_key("recompute", "none",
                     "What the backward pass computes again: attention, or whole layers.",
                     {"none", "selective", "full"}),
          {"sequence_parallel", Type::flag, "true", "Whether tensor-parallel ranks also split the norms."},
          {"flash_attention", Type::flag, "true", "Whether attention scores stay out of the GPU's memory."},
          {"zero", Type::count, "1", "ZeRO stage: 1 shards the optimizer, 2 also gradients, 3 also weights.",
           0, 3},
          {"overlap", Type::flag, "true", "Whether communication runs beside compute."},
          {"iterations", Type::count, "1", "Steps to simulate.", 1, 1000},
          section_key("stragglers", "", "GPUs that compute more slowly.", stragglers_schema()),
          section_key("measured", "", "Compute times of your own, in place of the estimates.",
                      measured_schema()),
      }};
  return schema;
}

TrainingSpec read_training(Section training, const GpuSpec& gpu, std::uint32_t offered) {
  TrainingSpec spec{.model = read_model(training.section("model"))};
  read_layout(training, offered, spec);
  read_experts(training, spec);
  read_batch(training, spec);
  if (training.has("stragglers")) read_stragglers(training.section("stragglers"), spec);
  if (training.has("measured")) spec.measured = read_measured(training.section("measured"));
  spec.precision = training.choice<Precision>("precision");
  spec.gradient_bytes = training.choice("gradient_precision") == 0 ? 2 : 4;
  spec.recompute = training.choice<Recompute>("recompute");
  spec.sequence_parallel = training.flag("sequence_parallel");
  spec.flash_attention = training.flag("flash_attention");
  spec.zero = training.count("zero");
  spec.overlap = training.flag("overlap");
  if (spec.precision == Precision::fp8 && gpu.fp8_flops == 0) {
    training.fail("precision", "this GPU has no FP8; use bf16, or a host with another GPU");
  }
  return spec;
}

}  // namespace closim
