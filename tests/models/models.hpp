// Short ways to read a model.
#pragma once

#include "support/scenarios.hpp"

namespace closim::tests {

// `model` is the YAML of the key of that name.
inline std::string training_of(const std::string& model, const std::string& more = "") {
  return "fabric: {gpus: 8}\njobs: [{training: {model: " + model + (more.empty() ? "" : ", ") + more + "}}]";
}

inline Model model_of(const std::string& model) {
  return spec_of<TrainingSpec>(*read(training_of(model)).jobs[0].work).model;
}

// Of an attention block whose keys and values are as wide as its queries.
inline double grouped_attention(double hidden, double heads, double kv_heads, double width) {
  return 2 * hidden * width * (heads + kv_heads);
}

}  // namespace closim::tests
