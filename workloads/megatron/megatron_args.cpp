#include "workloads/megatron/megatron_args.hpp"

#include "base/line_scanner.hpp"
#include "workloads/megatron/megatron_flags.hpp"
#include "workloads/models/model.hpp"

namespace closim::megatron {
namespace {

using MaybeText = std::optional<std::string>;

// Gives a section the keys that it lacks. A flag is not evaluated for a key that the user has set.
class KeyFiller {
 public:
  KeyFiller(Section section, MegatronFlags& flags) : section_(std::move(section)), flags_(flags) {}

  // `from` are the flags that `value` reads. Errors about the key point at the first.
  template <class Compute>
  void fill(std::string_view key, const Names& from, const Compute& value) {
    CLOSIM_ASSERT(!from.empty());
    flags_.ignore(from);
    const MaybeText yaml = section_.has(key) ? std::nullopt : MaybeText(value());
    if (!yaml) return;
    Value parsed = parse_yaml(*yaml, "default");
    parsed.relocate(flags_.where(from.front()));
    section_.fill(key, parsed);
  }
  void count(std::string_view key, std::string_view flag, std::optional<std::uint32_t> usual = {}) {
    fill(key, {flag}, [&] {
      const std::optional<std::uint32_t> number = flags_.has(flag) ? flags_.count(flag) : usual;
      return number ? MaybeText(std::to_string(*number)) : std::nullopt;
    });
  }
  void choose(std::string_view key, const Names& any_of, const std::string& with = "true",
              const std::string& without = "false") {
    fill(key, any_of, [&] {
      return std::ranges::any_of(any_of, [&](std::string_view flag) { return flags_.has(flag); }) ? with
                                                                                                  : without;
    });
  }

 private:
  Section section_;
  MegatronFlags& flags_;
};

// From a sum of lists such as ([0]*3+[1]*58), in which 1 is a layer with experts, or from a period.
std::string dense_layer_groups(MegatronFlags& flags) {
  std::string pattern = flags.text("moe-layer-freq").value_or("1");
  if (!trim(pattern).starts_with('[') && !trim(pattern).starts_with('('))
    return fmt::format("[{{every: 1, routed: false}}, {{every: {}, routed: true}}]",
                       flags.count("moe-layer-freq").value_or(1));
  std::vector<std::vector<bool>> open(1);
  std::size_t last_start = 0;  // of the list that a * repeats
  LineScanner in(pattern, {});
  for (in.next_line(); !in.rest().empty();) {
    if (in.take("(") || in.take("[")) {
      open.emplace_back();
      last_start = 0;
    } else if (open.size() > 1 && (in.take(")") || in.take("]"))) {
      const std::vector<bool> list = std::move(open.back());
      open.pop_back();
      last_start = open.back().size();
      open.back().insert(open.back().end(), list.begin(), list.end());
    } else if (in.take("*")) {
      const std::size_t length = open.back().size() - std::min(last_start, open.back().size());
      const std::uint64_t end =
          last_start + length * std::min<std::uint64_t>(in.take_number().value_or(1), most_layers);
      while (open.back().size() < std::min<std::uint64_t>(end, most_layers))
        open.back().push_back(open.back()[open.back().size() - length]);
    } else if (const std::optional<std::uint64_t> mark = in.take_number()) {
      open.back().push_back(*mark > 0);
    } else if (!in.take(",") && !in.take("+")) {
      throw InputError(flags.where("moe-layer-freq"),
                       "closim cannot read this --moe-layer-freq; write it like ([0]*3+[1]*58)");
    }
  }
  std::vector<std::size_t> dense;
  for (std::size_t layer = 0; layer < open[0].size(); ++layer) {
    if (!open[0][layer]) dense.push_back(layer);
  }
  return dense.empty() ? "[]" : fmt::format("[{{at: [{}], routed: false}}]", fmt::join(dense, ", "));
}

MaybeText vocabulary(MegatronFlags& flags) {
  for (const std::string_view flag : {"padded-vocab-size", "vocab-size"}) {
    if (const std::optional<std::uint32_t> size = flags.count(flag)) return std::to_string(*size);
  }
  const std::string tokenizer = flags.text("tokenizer-type").value_or("GPT2BPETokenizer");
  if (tokenizer == "GPT2BPETokenizer") return "50257";
  if (tokenizer == "Llama2Tokenizer") return "32000";
  throw InputError(
      flags.where("tokenizer-type"),
      "the vocabulary's size is in the tokenizer's files; add model: {vocab: N} beside 'megatron_args'");
}

void fill_model(Section model, MegatronFlags& flags) {
  KeyFiller keys(model, flags);
  for (const auto& [key, flag] :
       {std::pair("layers", "num-layers"), {"hidden", "hidden-size"}, {"heads", "num-attention-heads"}}) {
    keys.count(key, flag);
    if (!model.has(key))
      throw InputError(
          flags.where({}),
          fmt::format("the flags have no --{}; add it, or name a 'model' beside 'megatron_args'", flag));
  }
  if (flags.has("group-query-attention")) keys.count("kv_heads", "num-query-groups", 1);
  keys.choose("gated", {"swiglu", "quick-geglu"});
  keys.count("ffn", "ffn-hidden-size",
             flags.has("swiglu") ? model.count("hidden") * 8 / 3 / 64 * 64 : 4 * model.count("hidden"));
  keys.choose("tied", {"untie-embeddings-and-output-weights"}, "false", "true");
  keys.fill("vocab", {"vocab-size", "padded-vocab-size"}, [&] { return vocabulary(flags); });
  if (flags.has("multi-latent-attention")) {
    keys.count("q_rank", "q-lora-rank");
    keys.count("kv_rank", "kv-lora-rank", 32);
    keys.count("key_width", "qk-head-dim", 128);
    keys.count("rope_width", "qk-pos-emb-head-dim", 64);
    keys.count("head_width", "v-head-dim", 128);
  }
  keys.count("head_width", "kv-channels");
  keys.count("experts", "num-experts");
  if (!model.has("experts")) return;
  keys.count("top_k", "moe-router-topk");
  keys.count("expert_groups", "moe-router-num-groups");
  keys.count("top_groups", "moe-router-group-topk");
  keys.count("expert_ffn", "moe-ffn-hidden-size");
  keys.count("expert_hidden", "moe-latent-size");
  keys.count("shared_ffn", "moe-shared-expert-intermediate-size");
  if (flags.has("moe-layer-freq"))
    keys.fill("layer_groups", {"moe-layer-freq"}, [&] { return dense_layer_groups(flags); });
}

// A layout such as Et*3|(tt|)*29,m|L has a bar between stages.
std::uint32_t stages_in(std::string_view layout) {
  std::uint64_t bars = 0;
  std::uint64_t in_group = 0;
  for (std::size_t at = 0; at < layout.size(); ++at) {
    if (layout[at] == '(') in_group = 0;
    if (layout[at] == '|') ++in_group;
    if (layout[at] == '|') ++bars;
    if (layout.substr(at).starts_with(")*"))
      bars += in_group * (std::clamp(std::strtoul(std::string(layout.substr(at + 2, 5)).c_str(), nullptr, 10),
                                     1UL, 10'000UL) -
                          1);
  }
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(bars + 1, most_layers));
}

std::uint32_t virtual_stages(MegatronFlags& flags, std::uint32_t layers, std::uint32_t pp) {
  if (pp == 1) return 1;
  if (const MaybeText layout = flags.text("pipeline-model-parallel-layout"))
    return std::max(stages_in(*layout) / pp, 1U);
  const std::uint32_t each = flags.count("num-layers-per-virtual-pipeline-stage").value_or(0);
  if (each == 0) return flags.count("num-virtual-stages-per-pipeline-rank").value_or(1);
  for (const std::string_view flag :
       {"account-for-embedding-in-pipeline-split", "account-for-loss-in-pipeline-split"})
    layers += flags.has(flag) ? 1 : 0;
  return std::max(layers / pp / each, 1U);
}

std::string zero_stage(MegatronFlags& flags) {
  if (!flags.has("use-megatron-fsdp") && !flags.has("use-custom-fsdp") && !flags.has("use-torch-fsdp2"))
    return flags.has("use-distributed-optimizer") ? "1" : "0";
  const std::string strategy = flags.text("data-parallel-sharding-strategy").value_or("");
  return std::to_string(find_name(strategy, {"no_shard", "optim", "optim_grads"}).value_or(3));
}

void fill_kernels(KeyFiller& keys, MegatronFlags& flags) {
  keys.fill("precision", {"fp8-format", "fp4-format"}, [&] {
    if (flags.has("fp4-format")) return "fp4";
    return flags.has("fp8-format") ? "fp8" : "bf16";
  });
  keys.fill("gradient_precision", {"grad-reduce-in-bf16", "fp16", "accumulate-allreduce-grads-in-fp32"}, [&] {
    const bool narrow = flags.has("grad-reduce-in-bf16") || flags.has("fp16");
    return narrow && !flags.has("accumulate-allreduce-grads-in-fp32") ? "bf16" : "fp32";
  });
  keys.fill("recompute", {"recompute-granularity", "recompute-activations"}, [&] {
    if (flags.has("recompute-activations")) return "selective";
    if (!flags.has("recompute-granularity")) return "none";
    return flags.text("recompute-granularity") == "full" ? "full" : "selective";
  });
  keys.fill("flash_attention", {"attention-backend"}, [&] {
    return find_name(flags.text("attention-backend").value_or("auto"), {"unfused", "local"}) ? "false"
                                                                                             : "true";
  });
  keys.choose("sequence_parallel", {"sequence-parallel"});
}

void fill_experts(KeyFiller& keys, MegatronFlags& flags, std::vector<std::string>& unmodeled) {
  keys.count("ep", "expert-model-parallel-size", 1);
  keys.count("expert_tp", "expert-tensor-parallel-size");
  keys.fill("dispatcher", {"moe-token-dispatcher-type", "moe-enable-deepep", "moe-flex-dispatcher-backend"},
            [&] {
              const std::string type = flags.text("moe-token-dispatcher-type").value_or("allgather");
              if (type == "allgather")
                unmodeled.emplace_back("the allgather dispatcher, which runs as alltoall");
              return type == "flex" ? "deepep" : "alltoall";
            });
  keys.choose("expert_overlap", {"overlap-moe-expert-parallel-comm"});
  keys.choose("shared_expert_overlap", {"moe-shared-expert-overlap"});
}

void fill_job(Section& training, const Model& model, MegatronFlags& flags,
              std::vector<std::string>& unmodeled) {
  KeyFiller keys(training, flags);
  training.fill("framework", "megatron");
  keys.count("tp", "tensor-model-parallel-size", 1);
  keys.count("cp", "context-parallel-size", 1);
  keys.count("pp", "pipeline-model-parallel-size", 1);
  keys.count("sequence", "seq-length");
  keys.count("micro_batch", "micro-batch-size");
  keys.count("global_batch", "global-batch-size");
  keys.choose("rank_order", {"use-tp-pp-dp-mapping"}, "tp-cp-ep-pp-dp", "tp-cp-ep-dp-pp");
  keys.fill("virtual_stages",
            {"num-layers-per-virtual-pipeline-stage", "num-virtual-stages-per-pipeline-rank"},
            [&] { return std::to_string(virtual_stages(flags, model.layers, training.count("pp"))); });
  keys.fill("zero",
            {"use-distributed-optimizer", "use-megatron-fsdp", "use-custom-fsdp", "use-torch-fsdp2",
             "data-parallel-sharding-strategy"},
            [&] { return zero_stage(flags); });
  const Names overlaps = {"overlap-grad-reduce", "overlap-param-gather",
                          "tp-comm-overlap",     "overlap-moe-expert-parallel-comm",
                          "use-megatron-fsdp",   "use-torch-fsdp2"};
  keys.choose("overlap", overlaps);
  keys.choose("tensor_overlap", {"tp-comm-overlap"});
  fill_kernels(keys, flags);
  if (model.experts > 0) fill_experts(keys, flags, unmodeled);
  if (training.flag("overlap") && training.count("zero") < 3 && !flags.has("overlap-grad-reduce"))
    unmodeled.emplace_back("the lack of --overlap-grad-reduce beside other overlaps");
  if (flags.has("pipeline-model-parallel-layout"))
    unmodeled.emplace_back("the unequal stages of --pipeline-model-parallel-layout");
  if (!flags.has("bf16") && !flags.has("fp16") && training.text("precision") == "bf16")
    unmodeled.emplace_back("the lack of --bf16");
  if (flags.text("recompute-method") != "block") flags.ignore({"recompute-num-layers"});
}

}  // namespace

std::filesystem::path fill_from_megatron(Section& training, Warnings& warnings) {
  if (!training.has("megatron_args")) return {};
  MegatronFlags flags(training);
  if (!training.has("model")) training.fill("model", "{}");
  Section model = training.section("model");
  const bool is_named = model.has("base") || model.has("file");
  if (!is_named) fill_model(model, flags);
  if (is_named)
    flags.ignore({"num-layers", "hidden-size", "num-attention-heads", "group-query-attention",
                  "num-query-groups", "swiglu", "ffn-hidden-size", "kv-channels",
                  "untie-embeddings-and-output-weights", "vocab-size", "num-experts", "moe-ffn-hidden-size"});
  // Reading a model from a file fills its keys, which a second reading would take for the user's.
  Value copy = training.raw("model");
  std::vector<std::string> unmodeled;
  fill_job(training, read_model(training.beside(copy, model_schema())), flags, unmodeled);
  std::ranges::copy(flags.unread(), std::back_inserter(unmodeled));
  if (!unmodeled.empty())
    warnings.add(
        "megatron-unmodeled",
        fmt::format("closim does not model these parts of megatron_args, which may change the step: {}.",
                    prose_list(unmodeled, "and")),
        training.where("megatron_args"));
  return flags.file();
}

}  // namespace closim::megatron
