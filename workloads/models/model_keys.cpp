// The scenario keys of `model`, and the reading of them.

#include "workloads/models/hugging_face.hpp"
#include "workloads/models/model.hpp"
#include "workloads/program/token_routing.hpp"

namespace closim::inline models {
namespace {

// The model gives these to all its layers, and a layer group to some.
const std::vector<Key> layer_keys = {
    choice_key(
        "attention", &Layer::attention, "",
        "How a token reads earlier ones: directly (softmax, the default), or through a state of fixed size "
        "(linear). For Mamba use linear, with its groups as `kv_heads` and its state size as `key_width`.",
        {"softmax", "linear", "none"}),
    {"head_width", Type::count, "",
     "The width of one attention head, in numbers for each token. The default is hidden / heads.", 1, 1e6},
    {"heads", &Layer::heads, "",
     "Attention heads: the parallel parts of a layer's attention, in which each token reads earlier "
     "tokens.",
     1, 1e5},
    {"kv_heads", &Layer::kv_heads, "",
     "The attention heads that have keys and values of their own, which the others share. It must divide "
     "`heads`. The default is the model's `heads`.",
     1, 1e5},
    {"ffn", &Layer::ffn, "",
     "The inner width of a layer's feed-forward block, the part after attention, or 0 for none. The "
     "default is 4 x hidden.",
     0, 4e6},
    {"key_width", &Layer::key_width, "",
     "The width of an attention head's queries and keys, if that is not `head_width`.", 0, 1e6},
    {"q_rank", &Layer::q_rank, "",
     "For latent attention, which works through narrow intermediate vectors: the width of the vector for "
     "queries.",
     0, 1e6},
    {"kv_rank", &Layer::kv_rank, "",
     "For latent attention, which works through narrow intermediate vectors: the width of the vector for "
     "keys and values.",
     0, 1e6},
    {"rope_width", &Layer::rope_width, "",
     "For latent attention: the width added to each query and key to encode the token's position "
     "(RoPE).",
     0, 1e6},
    {"output_rank", &Layer::output_rank, "",
     "For latent attention: the width to which the output of each group of heads is narrowed.", 0, 1e6},
    {"output_groups", &Layer::output_groups, "",
     "For latent attention: how many groups of heads have their output narrowed to `output_rank`. The "
     "default is 1.",
     1, 1e5},
    {"kv_matrices", &Layer::kv_matrices, "",
     "The matrices that make attention's keys and values: 2 by default, 1 if keys serve as values, 0 if a "
     "layer reuses another's.",
     0, 100},
    {"window", &Layer::window, "",
     "For sliding-window attention: a token reads only this many tokens before it. 0 is all.", 0, 1e9},
    {"chunk", &Layer::chunk, "",
     "For chunked attention: the sequence is cut into runs of this many tokens, and a token reads only "
     "within its own.",
     0, 1e9},
    {"compression", &Layer::compression, "",
     "For compressed attention: beside its `window`, a token reads one key for each run of this many "
     "tokens.",
     0, 1e9},
    {"sparse_keys", &Layer::sparse_keys, "",
     "For sparse attention: how many earlier tokens are chosen for each token to read.", 0, 1e9},
    {"index_heads", &Layer::index_heads, "",
     "For sparse attention: the heads of the indexer, which scores all earlier tokens to choose "
     "`sparse_keys` of them.",
     0, 1e5},
    {"index_width", &Layer::index_width, "", "For sparse attention: the width of each of the `index_heads`.",
     0, 1e6},
    {"output_gate", &Layer::output_gate, "",
     "Whether attention has an extra matrix that gates (scales) its output."},
};

std::vector<Key> with_layer_keys(std::vector<Key> keys) {
  keys.insert(keys.end(), layer_keys.begin(), layer_keys.end());
  return keys;
}

const Schema layer_group_schema{
    .name = "layer group",
    .keys = with_layer_keys({
        {"at", Type::indices, "",
         "The layers in this group, counted from 0, such as [0, 5]. Any past the model's last are "
         "skipped."},
        {"every", Type::count, "",
         "In place of `at`: the group has one layer in this many, so 2 is every second layer.", 1,
         most_layers},
        {"first", Type::count, "", "With `every`: the group's first layer, counted from 0. The default is 0.",
         0, most_layers},
        {"routed", Type::flag, "",
         "Whether these layers have the model's experts. If false, they have one feed-forward block of "
         "width `ffn`."},
    })};

// Reading such a key writes no default into the scenario.
std::uint32_t count_or(Section& section, std::string_view key, std::uint32_t otherwise) {
  return section.has(key) ? section.count(key) : otherwise;
}

// Changes what the section states, and leaves the rest.
void read_layer(Section& section, Layer& layer) {
  section.read(layer);
  if (section.has("head_width")) layer.head_width = section.count("head_width");
  if (layer.heads % layer.kv_heads != 0) {
    section.fail("kv_heads",
                 fmt::format("{} heads cannot share {} key and value heads evenly; choose a divisor",
                             layer.heads, layer.kv_heads));
  }
}

std::vector<std::uint32_t> layers_in(Section& group) {
  if (group.one_of({"at", "every"}) == "at") {
    group.refuse({"first"}, "'at' already names the layers");
    return group.indices("at", most_layers);
  }
  std::vector<std::uint32_t> indices;
  const std::uint32_t step = group.count("every");
  for (std::uint32_t index = count_or(group, "first", 0); index < most_layers; index += step)
    indices.push_back(index);
  return indices;
}

void read_layer_group(Section& group, bool has_experts, std::vector<Layer>& layers) {
  if (group.has("routed") && group.flag("routed") && !has_experts)
    group.fail("routed", "the model has no experts; give it 'experts', or remove 'routed'");
  for (const std::uint32_t index : layers_in(group)) {
    if (index >= layers.size()) break;
    read_layer(group, layers[index]);
    if (group.has("routed")) layers[index].routed = group.flag("routed");
  }
}

void read_experts(Section& model, Model& shape) {
  const TokenRouting routing = read_token_routing(model);
  shape.experts = routing.experts;
  shape.top_k = routing.top_k;
  shape.expert_groups = routing.groups;
  shape.top_groups = routing.top_groups;
  model.fill("expert_ffn", std::to_string(model.count("ffn")));
  shape.expert_ffn = model.count("expert_ffn");
  shape.expert_hidden = count_or(model, "expert_hidden", shape.hidden);
  shape.expert_bias = model.has("expert_bias") && model.flag("expert_bias");
  shape.shared_ffn = 1.0 * model.count("shared_experts") * shape.expert_ffn;
  if (model.has("shared_ffn")) shape.shared_ffn = model.count("shared_ffn");
}

std::vector<Layer> read_layers(Section& model, const Model& shape) {
  Layer usual{.head_width = 1.0 * shape.hidden / shape.heads};
  read_layer(model, usual);
  std::vector<Layer> layers(shape.layers, usual);
  if (shape.experts > 0) {
    for (std::uint32_t index = model.count("dense_layers"); index < shape.layers; ++index)
      layers[index].routed = true;
  }
  if (!model.has("layer_groups")) return layers;
  for (Section& group : model.sections("layer_groups")) read_layer_group(group, shape.experts > 0, layers);
  return layers;
}

}  // namespace

const Schema& model_schema() {
  static const Schema schema{
      .name = "model",
      .shorthand = "base",
      .file_suffix = ".json",
      .catalog = "models",
      .keys = with_layer_keys(with_routing_keys({
          {"base", Type::text, "",
           "The catalog model to start from, such as llama3-70b. It supplies the keys that you leave out."},
          {"file", Type::path, "",
           "The model's config.json from Hugging Face. It supplies the keys that you leave out."},
          {"layers", &Model::layers, required, "The number of layers in the model.", 1, most_layers},
          {"hidden", &Model::hidden, required,
           "The model's width (hidden size): how many numbers stand for each token between layers, such as "
           "4096.",
           1, 1e6},
          {"vocab", &Model::vocab, required,
           "The size of the vocabulary: how many different tokens the model knows.", 1, 1e7},
          {"tied", &Model::tied, "",
           "Whether the tables that map tokens into and out of the model (the embedding and the head) are "
           "one table. The default is false."},
          {"gated", &Model::gated, "false",
           "Whether each layer's feed-forward block, the part after attention, has three matrices (SwiGLU) "
           "instead of two."},
          {"expert_ffn", Type::count, "",
           "The inner width of each expert's feed-forward block. The default is `ffn`.", 1, 4e6},
          {"expert_hidden", Type::count, "",
           "Width to which a token is narrowed for the routed experts. The default is `hidden`.", 1, 1e6},
          {"expert_bias", Type::flag, "",
           "Whether each expert adds a bias to its result, which costs time. The default is false."},
          {"shared_experts", Type::count, "0",
           "Experts (sub-networks of a layer) that every token visits, beside the routed ones that are "
           "chosen for it.",
           0, 1e3},
          {"shared_ffn", Type::count, "",
           "The inner width of all the shared experts together. The default is shared_experts x expert_ffn.",
           0, 4e6},
          {"dense_layers", Type::count, "0",
           "In a model with experts: how many of the first layers have none.", 0, most_layers},
          section_key("layer_groups", "",
                      "Layers that differ from the rest, such as [{every: 2, routed: false}]. A later group "
                      "overrides an earlier one.",
                      layer_group_schema, Type::sections),
      }))};
  return schema;
}

Model read_model(Section model) {
  Model shape;
  if (model.has("file")) {
    if (model.has("base")) model.fail("file", "a model comes from 'base' or from 'file'; keep one");
    shape.file = model.path("file");
    shape.file_notes = fill_from_hugging_face(shape.file, model);
  }
  model.read(shape);
  shape.expert_hidden = shape.hidden;
  shape.heads = model.count("heads");
  model.fill("kv_heads", std::to_string(shape.heads));
  model.fill("ffn", std::to_string(4 * shape.hidden));
  shape.kv_heads = model.count("kv_heads");
  if (count_or(model, "experts", 0) > 0) {
    read_experts(model, shape);
  } else if (!model.has("experts") && (model.has("top_k") || model.has("expert_ffn"))) {
    model.fail({}, "the model describes experts but not their number; add 'experts'");
  }
  shape.set_layers(read_layers(model, shape));
  return shape;
}

}  // namespace closim::inline models
