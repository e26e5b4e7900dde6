#include "workloads/models/hugging_face.hpp"

#include "workloads/models/families.hpp"

namespace closim::inline models {
namespace {

constexpr std::size_t most_keys_named = 12;

void read_known(const Family& family, ConfigFile& config, ModelDraft& model) {
  CLOSIM_ASSERT(family.sizes.size() == size_keys().size());
  ConfigFile::Defaults defaults = family.defaults;
  for (std::size_t i = 0; i < family.sizes.size(); ++i) {
    const SizeKey& key = size_keys()[i];
    if (family.sizes.at(i) == 0) continue;
    if (!config.states(key.spellings)) defaults.emplace(key.spellings.back(), family.sizes.at(i));
    // transformers leaves a default out only when it saves a nested config.
    if (key.required && !config.is_nested() && !config.states(key.spellings) && !model.user_gave(key.name))
      model.note(fmt::format("there is no {}, so closim takes this family's default of {}", key.spellings[0],
                             family.sizes.at(i)));
  }
  config.assume(std::move(defaults));
  read_sizes(config, model);
  model.set_flag("gated", family.feed_forward == FeedForward::gated);
  for (const ReadStep step : family.steps) step(config, model);
}

// No key says so. Models with SiLU gate their feed-forward blocks, and so do those built on Gemma and GLM.
// With no activation, experts and RMS norms mark the families that follow Llama.
bool seems_gated(ConfigFile& config, const std::string& model_type, const ModelDraft& model) {
  const std::string activation = config.text("hidden_act");
  if (activation.empty() && !config.states({"activation_function"}) &&
      (model.get("experts") > 0 || config.states({"rms_norm_eps"})))
    return true;
  const auto mentions = [](const std::string& text, const Names& parts) {
    return std::ranges::any_of(
        parts, [&](std::string_view part) { return lowercase(text).find(part) != std::string::npos; });
  };
  if (mentions(activation, {"silu", "swi", "glu"}) || mentions(model_type, {"gemma", "glm"})) return true;
  if (!activation.empty() && !mentions(activation, {"elu"})) {
    config.fail("hidden_act",
                fmt::format("the activation {} is unknown; say whether the model is 'gated' beside 'file'",
                            quote(activation)));
  }
  return false;
}

void read_unknown(const std::string& model_type, ConfigFile& config, ModelDraft& model) {
  model.note(fmt::format("{}, so it is read as a plain transformer",
                         model_type.empty() ? "there is no model_type"
                                            : "closim does not know the model_type " + quote(model_type)));
  for (const ReadStep step : {read_sizes, read_multi_query, read_latent_attention, read_experts})
    step(config, model);
  // Without one of these, nothing says which layers have the window.
  if (config.states({"layer_types", "use_sliding_window"})) read_windows(config, model);
  if (model.user_gave("gated")) return;
  const bool gated = seems_gated(config, model_type, model);
  model.set_flag("gated", gated);
  if (config.text("hidden_act").empty())
    model.note(
        fmt::format("there is no hidden_act, so closim guesses {} matrices in each feed-forward block, which "
                    "'gated: {}' beside 'file' changes",
                    gated ? "three" : "two", !gated));
}

void note_what_is_left(ConfigFile& config, ModelDraft& model) {
  if (const Names parts = config.other_parts(); !parts.empty())
    model.note(
        fmt::format("closim simulates the language model, and leaves out {}", prose_list(parts, "and")));
  for (const std::string_view key :
       {"num_nextn_predict_layers", "mtp_num_hidden_layers", "num_mtp_layers", "num_mtp_modules"}) {
    if (config.count(key) == 0) continue;
    model.note(fmt::format("closim leaves out the layers that predict further tokens ({})", key));
    break;
  }
  std::vector<std::string> keys = config.unread();
  if (keys.empty()) return;
  for (std::string& key : keys) key = quote(key);
  if (const std::size_t all = keys.size(); all > most_keys_named) {
    keys.resize(most_keys_named - 1);
    keys.push_back(fmt::format("{} more keys", all - keys.size()));
  }
  model.note(fmt::format("closim does not read {}, which may change the shape", prose_list(keys, "and")));
}

}  // namespace

std::vector<std::string> fill_from_hugging_face(const std::filesystem::path& path, Section& model) {
  ConfigFile config(path, model.where("file"));
  ModelDraft draft(model);
  const std::string model_type = config.text("model_type");
  if (const Family* const family = find_family(model_type)) {
    read_known(*family, config, draft);
  } else {
    read_unknown(model_type, config, draft);
  }
  note_what_is_left(config, draft);
  std::vector<std::string> notes = draft.finish();
  for (const SizeKey& key : size_keys()) {
    if (key.required && !model.has(key.name)) {
      config.fail({}, fmt::format("there is no {}; name a model's config.json, or give '{}' beside 'file'",
                                  key.spellings[0], key.name));
    }
  }
  return notes;
}

}  // namespace closim::inline models
