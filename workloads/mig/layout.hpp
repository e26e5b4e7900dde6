// Places MIG instances on one GPU. Each covers a run of memory slices from a legal start, and none overlap.
#pragma once

#include "workloads/mig/profiles.hpp"

namespace closim::inline mig {

struct MigInstance {
  std::uint32_t start;    // its first memory slice
  std::uint32_t profile;  // in its family

  auto operator<=>(const MigInstance&) const = default;
};

// Sorted by start. The compute instances of one GPU instance have the same start. Empty for a GPU with MIG
// off.
using MigLayout = std::vector<MigInstance>;

// `counts` is by profile. Throws an InputError at `where` that names each limit that is exceeded.
MigLayout place_slices(const MigFamily& family, std::vector<std::uint32_t> counts, const Location& where);

// Every layout with no room for another instance, using the smallest profile of each compute size.
std::vector<MigLayout> full_layouts(const MigFamily& family);

}  // namespace closim::inline mig
