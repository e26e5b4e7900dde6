// Where one GPU's slices lie.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "base/diagnostics.hpp"
#include "workloads/mig/profiles.hpp"

namespace closim {

struct MigInstance {
  std::uint32_t start;    // its first memory slice
  std::uint32_t profile;  // in its family

  auto operator<=>(const MigInstance&) const = default;
};

// By start. Empty for a whole GPU.
using MigLayout = std::vector<MigInstance>;

// `counts` is by profile. Throws an InputError at `where` that names each limit that is exceeded.
MigLayout place_slices(const MigFamily& family, const std::vector<std::uint32_t>& counts,
                       const Location& where);

// Those with no room left. They take the smallest profile of each compute size.
std::vector<MigLayout> full_layouts(const MigFamily& family);

}  // namespace closim
