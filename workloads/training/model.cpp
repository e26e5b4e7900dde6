#include "workloads/training/model.hpp"

#include <fmt/core.h>

namespace closim {

const Schema& model_schema() {
  static const Schema schema{
      .name = "model",
      .keys =
          {
              {"base", Type::text, "", "The catalog model that gives the keys left out."},
              {"layers", Type::count, "", "Transformer layers.", 1, 10'000},
              {"hidden", Type::count, "", "Width of the residual stream.", 1, 1e6},
              {"heads", Type::count, "", "Attention heads.", 1, 1e5},
              {"kv_heads", Type::count, "", "Key and value heads. The default is `heads`.", 1, 1e5},
              {"ffn", Type::count, "", "Width of the feed-forward block. The default is 4 x hidden.", 1, 4e6},
              {"gated", Type::flag, "false", "Whether that block has three matrices (SwiGLU) and not two."},
              {"vocab", Type::count, "", "Size of the vocabulary.", 1, 1e7},
          },
      .shorthand = "base",
      .catalog = "models"};
  return schema;
}

Model read_model(Section model) {
  Model shape{
      .layers = model.count("layers"), .hidden = model.count("hidden"), .heads = model.count("heads")};
  model.fill("kv_heads", std::to_string(shape.heads));
  model.fill("ffn", std::to_string(4 * shape.hidden));
  shape.kv_heads = model.count("kv_heads");
  shape.ffn = model.count("ffn");
  shape.gated = model.flag("gated");
  shape.vocab = model.count("vocab");
  if (shape.heads % shape.kv_heads != 0) {
    model.fail("kv_heads",
               fmt::format("{} heads cannot share {} key and value heads evenly; choose a divisor",
                           shape.heads, shape.kv_heads));
  }
  return shape;
}

}  // namespace closim
