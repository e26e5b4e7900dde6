// The shape of a dense transformer.
#pragma once

#include <cstdint>

#include "base/section.hpp"

namespace closim {

struct Model {
  std::uint32_t layers = 0;
  std::uint32_t hidden = 0;
  std::uint32_t heads = 0;
  std::uint32_t kv_heads = 0;
  std::uint32_t ffn = 0;
  bool gated = false;
  std::uint32_t vocab = 0;

  [[nodiscard]] double kv_width() const { return static_cast<double>(hidden) * kv_heads / heads; }
  // Query and output, key and value, and the feed-forward matrices. Norms and biases are too small to count.
  [[nodiscard]] double layer_parameters() const {
    return hidden * (2.0 * hidden + 2 * kv_width() + (gated ? 3.0 : 2.0) * ffn);
  }
  // The head has as many again.
  [[nodiscard]] double embedding_parameters() const { return static_cast<double>(hidden) * vocab; }
};

const Schema& model_schema();
Model read_model(Section model);

}  // namespace closim
