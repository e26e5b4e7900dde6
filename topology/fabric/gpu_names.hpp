// Tells a GPU's model from what a driver or a scheduler calls it, such as "NVIDIA A100-SXM4-80GB".
#pragma once

#include "base/standard.hpp"

namespace closim::inline fabric {

// The name of the built-in catalog's first GPU of that model, or nothing.
std::string catalog_gpu_in(std::string_view description);

// Whether both name a model, and not the same one.
bool is_another_gpu(std::string_view description, std::string_view other);

}  // namespace closim::inline fabric
