#include "workloads/training/slice.hpp"

#include <algorithm>
#include <utility>

namespace closim::inline training {
namespace {

std::uint32_t share(std::uint32_t total, std::uint32_t index, std::uint32_t parts) {
  return total / parts + (index < total % parts ? 1 : 0);
}

std::vector<Slice> number_layers(std::vector<Slice> slices, std::uint32_t first) {
  for (Slice& slice : slices) slice.first = std::exchange(first, first + slice.layers);
  return slices;
}

}  // namespace

std::vector<Slice> cut_model(std::uint32_t layers, std::uint32_t chunks) {
  const std::uint32_t extra = layers % chunks == 0 ? 0 : 1;
  std::vector<Slice> slices;
  for (std::uint32_t chunk = 0; chunk < chunks; ++chunk)
    slices.push_back({share(layers + 2 * extra, chunk, chunks)});
  slices.front().layers -= extra;
  slices.front().embedding = true;
  slices.back().layers -= extra;
  slices.back().head = true;
  return number_layers(std::move(slices), 0);
}

std::vector<Slice> subdivide(const Slice& slice, std::uint32_t most) {
  const std::uint32_t parts = std::max(std::min(slice.layers, most), 1U);
  std::vector<Slice> slices;
  for (std::uint32_t part = 0; part < parts; ++part) slices.push_back({share(slice.layers, part, parts)});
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
