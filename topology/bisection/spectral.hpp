// Spectral bisection (Fiedler, 1973): orders hosts so that halving the list tends to cut few cables.
#pragma once

#include <vector>

#include "topology/fabric/health.hpp"

namespace closim::inline bisection {

// From the second smallest eigenvalue of the capacity-weighted graph Laplacian, and its eigenvector.
struct SpectralSplit {
  std::vector<HostId> order;
  double least_cut_gbps = 0;  // between any two halves of the hosts
};

SpectralSplit spectral_split(const Fabric& fabric, const Health& health);

}  // namespace closim::inline bisection
