// Max-min fair sharing done the plain way, as the answer that the real solver must match.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace closim::tests {

using WeightedPath = std::vector<std::pair<std::size_t, double>>;  // link and weight

std::vector<double> reference_rates(const std::vector<double>& capacities,
                                    const std::vector<WeightedPath>& paths);

struct ReferenceFlow {
  double start;
  double bytes;
  WeightedPath path;
};
std::vector<double> reference_finish_times(const std::vector<double>& capacities,
                                           const std::vector<ReferenceFlow>& flows);

}  // namespace closim::tests
