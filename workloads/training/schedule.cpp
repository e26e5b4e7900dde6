#include "workloads/training/schedule.hpp"

#include <algorithm>
#include <utility>

#include "base/ids.hpp"

namespace closim {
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

std::vector<Pass> stage_schedule(std::uint32_t stage, std::uint32_t stages, std::uint32_t chunks,
                                 std::uint32_t microbatches) {
  // Microbatches go through each chunk in groups of `stages`. A remainder is spread over the groups, because
  // a short group would leave a stage waiting for its own later work.
  const std::uint32_t groups = std::max(microbatches / stages, 1U);
  std::vector<Pass> forward;
  for (std::uint32_t group = 0, first = 0; group < groups; first += share(microbatches, group++, groups)) {
    for (std::uint32_t chunk = 0; chunk < chunks; ++chunk) {
      for (std::uint32_t i = 0; i < share(microbatches, group, groups); ++i)
        forward.push_back({true, first + i, chunk});
    }
  }

  const std::uint32_t later_stages = stages - 1 - stage;
  const std::uint32_t warm_up =
      std::min(size32(forward),
               chunks == 1 ? later_stages : 2 * later_stages + (chunks - 1) * share(microbatches, 0, groups));
  std::vector<Pass> passes(forward.begin(), forward.begin() + warm_up);
  for (std::size_t i = 0; i < forward.size(); ++i) {
    if (i + warm_up < forward.size()) passes.push_back(forward[i + warm_up]);
    passes.push_back({false, forward[i].microbatch, chunks - 1 - forward[i].chunk});
  }
  return passes;
}

}  // namespace closim
