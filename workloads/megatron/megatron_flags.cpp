#include "workloads/megatron/megatron_flags.hpp"

#include <fnmatch.h>
#include <sstream>

#include "base/parse_units.hpp"
#include "workloads/megatron/shell.hpp"

namespace closim::megatron {
namespace {

// Of the launcher, the data, the optimizer's numbers, logs, evaluation and checkpoints, and of kernels that
// closim takes to be on.
constexpr std::string_view harmless_flags =
    "nproc-per-node nnodes node-rank master-* rdzv-* container-* mpi ntasks* nodes output error export "
    "gpus* cpu-bind no-container-* *data* tokenizer-* vocab-file merge-file tiktoken-* split num-workers "
    "*mmap* seed *eod* reset-* make-vocab-size-* *lr lr-* *-lr-* adam-* weight-decay* *-weight-decay* "
    "clip-grad *init-* *dropout *loss-scale* hysteresis *loss-coeff *-per-token-loss train-iters "
    "train-samples exit-* eval-* *log* wandb-* tensorboard-* profile* timing-* *save* load *-load* *ckpt* "
    "*checkpoint-args auto-detect-* finetune distributed-* manual-gc* empty-unused-* no-check-* rerun-* "
    "use-mcore-models transformer-impl *position-embedding* rotary-* *rope* mscale* normalization norm-* "
    "*layernorm* *bias* *fusion* attention-softmax-* apply-query-* use-flash-attn moe-grouped-gemm "
    "moe-router-* moe-per-layer-* fp8-amax-* fp8-recipe fp4-recipe bf16 te-rng-tracker trust-remote-code";

}  // namespace

MegatronFlags::MegatronFlags(Section& training) : named_at_(training.where("megatron_args")) {
  const Value& given = training.raw("megatron_args");
  std::string command = given.text;
  for (const Value& item : given.children) command += ' ' + item.text;
  if (given.is_scalar() && !given.text.starts_with("--")) {
    file_ = training.path("megatron_args");
    script_ = with_plain_spaces(read_text_file(file_, named_at_, largest_document));
    command = launch_command(script_, file_.string());
  }
  take_flags(command);
  if (values_.empty())
    throw InputError(
        file_.empty() ? named_at_ : Location{file_.string(), 1, 1},
        "there are no flags of Megatron-LM here; give a launch script, or flags such as --num-layers 32");
}

// As in argparse, the last of a repeated flag counts.
void MegatronFlags::take_flags(const std::string& command) {
  std::istringstream words(command);
  std::string* value = nullptr;
  for (std::string word; words >> word;) {
    std::erase_if(word, [](char c) { return c == '"' || c == '\''; });
    if (word.find_first_of("|<>&") == 0 || word.starts_with("2>")) value = nullptr;
    if (!word.starts_with("--")) {
      if (value != nullptr) *value += (value->empty() ? "" : " ") + word;
      continue;
    }
    const std::size_t end = std::min(word.find_first_of(std::string{'=', unknown_text}), word.size());
    std::string name = word.substr(2, end - 2);
    std::ranges::replace(name, '_', '-');
    value = &values_[name];
    *value = word.substr(end + (word[end] == '=' ? 1 : 0));
  }
}

void MegatronFlags::refuse_unknown(std::string_view flag) const {
  throw InputError(
      where(flag),
      fmt::format(
          "only running the script would settle --{}, which depends on its arguments, its environment or a "
          "command; write its value there, or give its key beside 'megatron_args'",
          flag));
}

bool MegatronFlags::has(std::string_view flag) {
  read_.emplace(flag);
  const auto found = values_.find(flag);
  if (found != values_.end() && found->second.starts_with(unknown_text)) refuse_unknown(flag);
  return found != values_.end();
}

std::optional<std::string> MegatronFlags::text(std::string_view flag) {
  if (!has(flag)) return std::nullopt;
  const std::string& value = values_.find(flag)->second;
  if (value.empty() || value.find(unknown_text) != std::string::npos) refuse_unknown(flag);
  return value;
}

std::optional<std::uint32_t> MegatronFlags::count(std::string_view flag) {
  const std::optional<std::string> value = text(flag);
  if (!value) return std::nullopt;
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>(parse_count(split(*value, ' ').front(), where(flag)), ~0U));
}

Location MegatronFlags::where(std::string_view flag) const {
  const std::size_t at = script_.rfind(fmt::format("--{}", flag));
  if (flag.empty() || at == std::string::npos) return named_at_;
  return {file_.string(),
          static_cast<int>(std::ranges::count(std::string_view(script_).substr(0, at), '\n')) + 1, 1};
}

std::vector<std::string> MegatronFlags::unread() const {
  std::vector<std::string> flags;
  const auto sources = [](std::string_view line) {
    return trim(line).starts_with("source ") || trim(line).starts_with(". ");
  };
  if (std::ranges::any_of(split(script_, '\n'), sources))
    flags.emplace_back("any flags in the files that it sources");
  for (const auto& entry : values_) {
    const auto matches = [&](std::string_view pattern) {
      return fnmatch(std::string(pattern).c_str(), entry.first.c_str(), 0) == 0;
    };
    if (!read_.contains(entry.first) && std::ranges::none_of(split(harmless_flags, ' '), matches))
      flags.push_back("--" + shortened(entry.first));
  }
  return flags;
}

}  // namespace closim::megatron
