// Reads a model's shape from a Hugging Face config.json. docs/reference/formats.md describes it.
#pragma once

#include "base/section.hpp"

namespace closim::inline models {

// Gives `model` the keys that it lacks. Returns a sentence for each thing that closim left out or assumed.
std::vector<std::string> fill_from_hugging_face(const std::filesystem::path& path, Section& model);

}  // namespace closim::inline models
