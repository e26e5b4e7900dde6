// Turns Megatron-LM's flags into the keys of a training job.
// Source: megatron/training/arguments.py and core/transformer/transformer_config.py of
// NVIDIA/Megatron-LM@d98e8a6.
#pragma once

#include "base/section.hpp"

namespace closim::megatron {

// Fills the keys that the job leaves out, if it has `megatron_args`, and warns of the flags that closim does
// not model. Returns the script's path, if it read one.
std::filesystem::path fill_from_megatron(Section& training, Warnings& warnings);

}  // namespace closim::megatron
