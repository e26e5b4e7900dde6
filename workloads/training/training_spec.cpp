#include "workloads/training/training_spec.hpp"

#include "base/format.hpp"
#include "workloads/collectives/algorithms.hpp"
#include "workloads/training/stage_program.hpp"

namespace closim::inline training {
namespace {

// Each pass is a few operations in its stage's program, and programs are held in memory.
constexpr double most_passes = 1e6;

// Expert layers and ZeRO 3 add operations for each layer.
constexpr double most_operations = 500e6;

void read_layout(Section& training, TrainingSpec& spec) {
  spec.expert_tp = spec.tp;
  spec.order = read_rank_order(training);
  if (spec.model.heads % spec.tp != 0) {
    training.fail("tp",
                  fmt::format("the model's {} heads cannot be split {} ways; choose a tp that divides them",
                              spec.model.heads, spec.tp));
  }
}

void read_schedule(Section& training, TrainingSpec& spec) {
  spec.schedule = &all_schedules()[training.choice("schedule")];
  const Schedule& schedule = *spec.schedule;
  if (schedule.chunks_per_stage > 0 && spec.virtual_stages > schedule.chunks_per_stage) {
    training.fail(
        "virtual_stages",
        fmt::format("{} puts two chunks on each stage by itself; remove virtual_stages", schedule.name));
  }
  if (spec.pp == 1 && spec.virtual_stages > 1) {
    training.fail("virtual_stages", "virtual stages need a pipeline; raise pp, or remove virtual_stages");
  }
  if (spec.pp % schedule.directions != 0) {
    training.fail("schedule", fmt::format("{} feeds the pipeline from both ends and needs an even pp; change "
                                          "pp from {}, or use dualpipe_v",
                                          schedule.name, spec.pp));
  }
  if (spec.chunks() > spec.model.layers + 2) {
    training.fail("pp",
                  fmt::format("{} layers, the embedding and the head cannot fill {} stages; lower pp or "
                              "virtual_stages",
                              spec.model.layers, format_count(spec.chunks())));
  }
}

// The most replicas that fit `offered` GPUs and hold whole sets of experts, or else the fewest that hold one.
std::uint64_t default_replicas(const TrainingSpec& spec, std::span<const std::uint32_t> offered) {
  const std::uint64_t replica = std::uint64_t{spec.tp} * spec.cp * spec.pp;
  const std::uint64_t fitting = std::accumulate(offered.begin(), offered.end(), 0U) / replica;
  const bool unfolded =
      !spec.framework->always_folds_experts && spec.expert_tp == spec.tp && fitting >= spec.ep;
  const std::uint64_t step = unfolded ? spec.ep : spec.replicas_per_expert_set();
  std::uint64_t within_sites = 0;
  for (const std::uint32_t gpus : offered) within_sites += gpus / replica / step;
  return std::max<std::uint64_t>(within_sites > 0 ? within_sites : fitting / step, 1) * step;
}

// Fewer, if the GPUs that whole segments leave idle call for that, and the batch still divides among them.
std::uint64_t replicas_in_segments(Section& training, OfferedGpus offered, TrainingSpec spec) {
  const std::uint64_t filling = default_replicas(spec, offered.by_site);
  if (!offered.domain) return filling;
  spec.dp = static_cast<std::uint32_t>(filling);
  const auto [experts, tensor] = spec.group_spans();
  const std::uint32_t segment =
      std::max(offered.domain->segment_for(experts), offered.domain->segment_for(tensor));
  std::vector<std::uint32_t> usable;
  for (const std::uint32_t gpus : offered.by_site) usable.push_back(offered.domain->usable(gpus, segment));
  const std::uint64_t fewer = default_replicas(spec, usable);
  const bool divides = !training.has("global_batch") || spec.global_batch % (fewer * spec.micro_batch) == 0;
  return divides ? fewer : filling;
}

void read_replicas(Section& training, OfferedGpus offered, TrainingSpec& spec) {
  const std::uint64_t replica = std::uint64_t{spec.tp} * spec.cp * spec.pp;
  if (spec.model.experts > 0) {
    const std::uint32_t needed = spec.replicas_per_expert_set();
    const bool room = !training.has("dp") ? replica * needed <= std::accumulate(offered.by_site.begin(),
                                                                                offered.by_site.end(), 0U)
                                          : spec.dp % needed == 0;
    training.derive(spec, "expert_tp",
                    (room && spec.framework->splits_experts) || spec.ep == 1 ? spec.tp : 1);
  }
  if (!training.has("dp")) training.derive(spec, "dp", replicas_in_segments(training, offered, spec));
  if (1.0 * spec.tp * spec.cp * spec.pp * spec.dp > 1e9) {
    training.fail("dp", fmt::format("tp x cp x pp x dp is {} GPUs; lower one of them",
                                    format_count(replica * spec.dp)));
  }
  spec.ranks = static_cast<std::uint32_t>(replica * spec.dp);
  if (spec.dp % spec.replicas_per_expert_set() != 0) {
    training.fail(
        spec.ep > 1 ? "ep" : "expert_tp",
        fmt::format("a set of experts takes expert_tp x ep = {} GPUs, and a stage has tp x cp x dp = "
                    "{}; choose an ep that divides that, or a dp that is a multiple of {}",
                    format_count(std::uint64_t{spec.expert_tp} * spec.ep), format_count(spec.ranks / spec.pp),
                    format_count(spec.replicas_per_expert_set())));
  }
}

void check_microbatches(Section& training, const TrainingSpec& spec) {
  const Schedule& schedule = *spec.schedule;
  const std::uint32_t least = schedule.least_microbatches_per_stage * spec.pp;
  if (spec.microbatches() < least || spec.microbatches() % schedule.directions != 0) {
    const std::uint64_t enough =
        std::max(least, divide_up(spec.microbatches(), schedule.directions) * schedule.directions);
    training.fail(
        "global_batch",
        fmt::format("{} on {} needs {}at least {} microbatches, and a replica has {}; raise "
                    "global_batch to {}",
                    schedule.name, format_count(spec.pp, "stage"),
                    schedule.directions > 1 ? "an even number of " : "", least,
                    format_count(spec.microbatches()), format_count(enough * spec.dp * spec.micro_batch)));
  }
  const auto limit = [&](std::string_view what, double count, double most) {
    if (count <= most) return;
    training.fail("global_batch", fmt::format("a pipeline would run {} {}, and the limit is {}; lower "
                                              "global_batch (it counts sequences, not tokens) or iterations",
                                              format_count(static_cast<std::uint64_t>(std::min(count, 1e18))),
                                              what, format_count(static_cast<std::uint64_t>(most))));
  };
  limit("passes", 1.0 * spec.microbatches() * spec.chunks() * spec.iterations, most_passes);
  limit("operations", operations_in(spec), most_operations);
}

void read_batch(Section& training, TrainingSpec& spec) {
  const std::uint64_t round = std::uint64_t{spec.dp} * spec.micro_batch;
  training.derive(spec, "global_batch",
                  round * spec.pp * std::max(spec.schedule->least_microbatches_per_stage, 1U));
  if (spec.global_batch % round != 0) {
    training.fail(
        "global_batch",
        fmt::format(
            "{} sequences do not divide among {} replicas of {} each, in microbatches of {}; use a multiple "
            "of {}, such as {}",
            format_count(spec.global_batch), format_count(spec.dp),
            format_count(std::uint64_t{spec.tp} * spec.cp * spec.pp, "GPU"), spec.micro_batch,
            format_count(round), divide_up<std::uint64_t>(spec.global_batch, round) * round));
  }
  if (spec.sequence % spec.cp != 0) {
    training.fail("cp", fmt::format("a sequence of {} cannot be split {} ways; choose a cp that divides it",
                                    spec.sequence, spec.cp));
  }
  check_microbatches(training, spec);
}

void read_experts(Section& training, TrainingSpec& spec) {
  const Model& model = spec.model;
  if (model.experts == 0) {
    if (spec.ep > 1)
      training.fail("ep", "this model has no experts; remove ep, or take a model such as mixtral-8x22b");
    training.refuse({"expert_skew", "expert_tp", "expert_overlap", "shared_expert_overlap", "dispatcher",
                     "dispatch_precision"},
                    "this model has no experts");
    return;
  }
  if (model.experts % spec.ep != 0)
    training.fail(
        "ep", fmt::format("the model's {} experts cannot be split {} ways; choose an ep that divides them",
                          model.experts, spec.ep));
  training.fill("dispatcher", std::string(spec.framework->dispatcher));
  training.choice("dispatcher");
  spec.dispatcher = algorithm_named(training.text("dispatcher"));
  training.derive(spec, "dispatch_precision",
                  spec.framework->dispatches_fp8 && spec.precision != Precision::bf16 ? "fp8" : "bf16");
  training.derive(spec, "expert_overlap", spec.schedule->always_pairs && spec.overlap);
  training.derive(spec, "shared_expert_overlap", spec.framework->overlaps_shared_experts);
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
                        : static_cast<std::uint32_t>(std::ceil(stragglers.number("share") * spec.ranks));
  stragglers.read(spec);
  if (spec.stragglers > spec.ranks)
    stragglers.fail("count",
                    fmt::format("the job has only {}; give at most that", format_count(spec.ranks, "GPU")));
}

MeasuredTimes read_measured(Section measured) {
  auto times = measured.get<MeasuredTimes>();
  measured.derive(times, "backward", format_seconds_exactly(times.forward * 2) + "s");
  measured.derive(times, "weight_gradient", format_seconds_exactly(times.backward / 2) + "s");
  if (std::max(times.forward, times.backward) > Time{100 * Time::per_second})
    measured.fail({}, "a layer cannot take over 100 s; give the time of one layer and one microbatch");
  if (times.weight_gradient > times.backward)
    measured.fail("weight_gradient",
                  "the weight gradient is a part of the backward pass; give at most `backward`");
  return times;
}

void read_framework(Section& training, TrainingSpec& spec) {
  if (training.has("framework")) spec.framework = &frameworks()[training.choice("framework")];
  const Framework& framework = *spec.framework;
  training.fill("rank_order", std::string(framework.rank_order));
  training.fill("gradient_precision", std::string(framework.gradient_precision));
  training.derive(spec, "zero", framework.zero);
  training.derive(spec, "overlap", framework.overlaps_below_zero_3 || spec.zero == 3);
  training.derive(spec, "tensor_overlap", framework.overlaps_tensor);
}

void read_kernels(Section& training, const GpuSpec& gpu, TrainingSpec& spec) {
  if (spec.model.experts > 0) training.fill("software", "{}");
  if (training.has("software")) spec.software = read_software(training.section("software"));
  using enum Precision;
  spec.precision = std::array{bf16, fp8, fp4, bf16, fp8, fp4, fp4}.at(training.choice("precision"));
  if (peak_flops(gpu, spec.precision) == 0) {
    training.fail("precision", fmt::format("this GPU has no {}; use bf16, or a host with another GPU",
                                           spec.precision == Precision::fp8 ? "FP8" : "FP4"));
  }
}

void read_data_parallelism(Section& training, TrainingSpec& spec) {
  spec.gradient_bytes = training.choice("gradient_precision") == 0 ? 2 : 4;
  if (training.choice("data_algorithm") > 0)
    spec.data_algorithm = algorithm_named(training.text("data_algorithm"));
  if (!training.has("shard")) return;
  if (spec.zero == 0) training.fail("shard", "zero 0 shards nothing; raise zero, or remove shard");
  if (const Replication all = spec.replication(); all.replicas % all.shard != 0) {
    training.fail("shard", fmt::format("{} replicas do not divide into groups of {}; choose a shard that "
                                       "divides them",
                                       format_count(all.replicas), format_count(all.shard)));
  }
}

}  // namespace

std::array<std::uint32_t, 2> TrainingSpec::group_spans() const {
  const RankLayout ranks = layout();
  const auto span = [&](Dimension dimension) {
    return ranks.size(dimension) > 1 ? ranks.stride(dimension) * ranks.size(dimension) : 1;
  };
  const std::uint32_t tensor = span(Dimension::tensor);
  if (!experts_apart()) return {tensor, tensor};
  const std::uint32_t stage = std::max({tensor, span(Dimension::context), span(Dimension::expert)});
  // Folded experts number the ranks afresh, so their groups may be shorter than all three dimensions.
  const bool consecutive = folds_experts() && stage == tp * cp * ranks.size(Dimension::expert);
  return {consecutive ? std::lcm(expert_tp * ep, tp) : stage, tensor};
}

TrainingSpec read_training(Section training, Model model, const GpuSpec& gpu, OfferedGpus offered) {
  TrainingSpec spec{.model = std::move(model)};
  // A replica's ranks are then consecutive, and so can stay in one site.
  if (offered.by_site.size() > 1) training.fill("rank_order", "tp-cp-ep-pp-dp");
  training.is_open("dp");
  training.read(spec);
  read_framework(training, spec);
  read_kernels(training, gpu, spec);
  read_layout(training, spec);
  read_schedule(training, spec);
  read_experts(training, spec);
  read_replicas(training, offered, spec);
  read_data_parallelism(training, spec);
  read_batch(training, spec);
  if (training.has("stragglers")) read_stragglers(training.section("stragglers"), spec);
  if (training.has("measured")) spec.measured = read_measured(training.section("measured"));
  return spec;
}

}  // namespace closim::inline training
