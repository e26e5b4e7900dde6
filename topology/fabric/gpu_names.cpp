#include "topology/fabric/gpu_names.hpp"

#include <fnmatch.h>

#include "base/catalog.hpp"
#include "base/text.hpp"

namespace closim::inline fabric {
namespace {

// The first word like a100, gb200 or mi300x.
std::string model_in(std::string_view description) {
  const std::string words = dashed_name(lowercase(description));
  for (const std::string_view word : split(words, '-')) {
    std::string model(word);
    if (fnmatch("[a-z]?([a-z])[0-9]+([0-9])?([a-z])", model.c_str(), FNM_EXTMATCH) == 0) return model;
  }
  return {};
}

}  // namespace

std::string catalog_gpu_in(std::string_view description) {
  const std::string model = model_in(description);
  for (const Value& gpu : catalog().find("gpus")->children) {
    if (!model.empty() && model_in(gpu.key) == model) return gpu.key;
  }
  return {};
}

bool is_another_gpu(std::string_view description, std::string_view other) {
  const std::string one = model_in(description);
  const std::string two = model_in(other);
  return !one.empty() && !two.empty() && one != two;
}

}  // namespace closim::inline fabric
