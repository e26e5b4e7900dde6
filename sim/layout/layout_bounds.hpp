// Orders a job's layouts by a lower bound that takes microseconds to find.
#pragma once

#include "sim/layout/layout_space.hpp"

namespace closim::inline layout {

struct BoundedLayout {
  double bound_s;  // on its step time
  Layout layout;

  auto operator<=>(const BoundedLayout&) const = default;
};

// All of the space's layouts, the lowest bound first.
std::vector<BoundedLayout> bound_by_compute(const LayoutSpace& space, const Cluster& cluster);

}  // namespace closim::inline layout
