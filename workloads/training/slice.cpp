#include "workloads/training/slice.hpp"

#include "base/assert.hpp"

namespace closim::inline training {
namespace {

std::vector<Slice> even_slices(std::uint32_t layers, std::uint32_t parts) {
  CLOSIM_ASSERT(parts > 0);
  std::vector<Slice> slices(parts, {.layers = layers / parts});
  for (std::uint32_t part = 0; part < layers % parts; ++part) ++slices[part].layers;
  return slices;
}

std::vector<Slice> number_layers(std::vector<Slice> slices, std::uint32_t first) {
  for (Slice& slice : slices) {
    slice.first = first;
    first += slice.layers;
  }
  return slices;
}

}  // namespace

std::vector<Slice> cut_model(std::uint32_t layers, std::uint32_t chunks) {
  const std::uint32_t extra = layers % chunks == 0 ? 0 : 1;
  std::vector<Slice> slices = even_slices(layers + 2 * extra, chunks);
  slices.front().layers -= extra;
  slices.front().embedding = true;
  slices.back().layers -= extra;
  slices.back().head = true;
  return number_layers(std::move(slices), 0);
}

std::vector<Slice> subdivide(const Slice& slice, std::uint32_t most) {
  std::vector<Slice> slices = even_slices(slice.layers, std::max(std::min(slice.layers, most), 1U));
  slices.front().embedding = slice.embedding;
  slices.back().head = slice.head;
  return number_layers(std::move(slices), slice.first);
}

std::vector<Slice> single_layers(const Slice& slice) {
  std::vector<Slice> slices;
  if (slice.embedding) slices.push_back({.embedding = true});
  slices.insert(slices.end(), slice.layers, {.layers = 1});
  if (slice.head) slices.push_back({.head = true});
  return number_layers(std::move(slices), slice.first);
}

}  // namespace closim::inline training
