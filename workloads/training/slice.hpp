// How a pipeline divides the model.
#pragma once

#include "base/standard.hpp"

namespace closim::inline training {

// A run of consecutive parts of the model.
struct Slice {
  std::uint32_t layers = 0;
  bool embedding = false;
  bool head = false;
  std::uint32_t first = 0;  // its first layer's place in the model
};

// Layers that do not divide are cut unevenly, with the embedding and the head counting as a layer each.
std::vector<Slice> cut_model(std::uint32_t layers, std::uint32_t chunks);

// Into at most `most` slices of nearly equal layers.
std::vector<Slice> subdivide(const Slice& slice, std::uint32_t most);

// Each layer, the embedding and the head as a slice of its own.
std::vector<Slice> single_layers(const Slice& slice);

}  // namespace closim::inline training
