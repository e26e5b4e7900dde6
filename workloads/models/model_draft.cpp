#include "workloads/models/model_draft.hpp"

#include "base/parse_units.hpp"
#include "workloads/models/layer.hpp"

namespace closim::inline models {
namespace {

// As a layer group names them: by a period if they have one, which then holds for any number of layers.
std::string name_layers(const std::vector<std::uint32_t>& indices, std::uint32_t layers) {
  CLOSIM_ASSERT(!indices.empty());
  const std::uint32_t step = indices.size() > 2 ? indices[1] - indices[0] : 0;
  const auto off_step = [&](std::uint32_t one, std::uint32_t next) { return next - one != step; };
  return indices.back() + step >= layers && step > 0 &&
                 std::ranges::adjacent_find(indices, off_step) == indices.end()
             ? fmt::format("every: {}, first: {}", step, indices.front())
             : fmt::format("at: '{}'", format_indices(indices));
}

}  // namespace

void ModelDraft::put(std::string_view key, std::string yaml) {
  std::erase_if(keys_, [&](const auto& entry) { return entry.first == key; });
  keys_.emplace_back(key, std::move(yaml));
}

void ModelDraft::set(std::string_view key, std::optional<std::uint32_t> count) {
  if (count) put(key, std::to_string(*count));
}

std::uint32_t ModelDraft::get(std::string_view key) const {
  const auto found = std::ranges::find(keys_, key, &decltype(keys_)::value_type::first);
  return found == keys_.end() ? 0 : static_cast<std::uint32_t>(std::stoul(found->second));
}

// A count that is too large is refused once it is in the scenario.
std::uint32_t ModelDraft::layers() const {
  return user_gave("layers") ? model_.count("layers") : std::min(get("layers"), most_layers);
}

std::vector<std::uint32_t> ModelDraft::layers_where(const LayerTest& test) const {
  std::vector<std::uint32_t> indices;
  for (std::uint32_t index = 0, count = layers(); index < count; ++index) {
    if (test(index)) indices.push_back(index);
  }
  return indices;
}

void ModelDraft::set_layers(const LayerTest& test, const std::string& keys) {
  if (const std::vector<std::uint32_t> indices = layers_where(test); !indices.empty())
    groups_.push_back(fmt::format("{{{}, {}}}", name_layers(indices, layers()), keys));
}

// A user's own dense layers take the place of the file's.
void ModelDraft::set_expert_layers(const LayerTest& test) {
  const std::vector<std::uint32_t> dense = layers_where(std::not_fn(test));
  if (dense.empty() || (user_gave("dense_layers") && model_.count("dense_layers") > 0)) return;
  if (dense.back() + 1 == dense.size()) return set("dense_layers", dense.back() + 1);
  set_layers(std::not_fn(test), "routed: false");
}

void ModelDraft::set_shared_experts(std::uint32_t width) {
  const std::uint32_t one = get("expert_ffn") > 0 ? get("expert_ffn") : get("ffn");
  if (one > 0 && width % one == 0) {
    set("shared_experts", width / one);
  } else if (!user_gave("shared_experts")) {
    set("shared_ffn", width);
  }
}

std::vector<std::string> ModelDraft::finish() {
  for (const auto& [key, yaml] : keys_) model_.fill(key, yaml);
  if (!groups_.empty()) model_.fill("layer_groups", fmt::format("[{}]", fmt::join(groups_, ", ")));
  return std::move(notes_);
}

}  // namespace closim::inline models
