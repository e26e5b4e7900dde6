// The ways to bound the bisection of any fabric.
#pragma once

#include "topology/fabric/health.hpp"

namespace closim::inline bisection {

// The minimum cut, one way, from the hosts in `side` to the rest, with NVLink left out.
double cut_gbps(const Fabric& fabric, const Health& health, std::span<const HostId> side);

// A lower bound.
double all_to_all_gbps(const Fabric& fabric, const Health& health);

// From the second smallest eigenvalue of the capacity-weighted graph Laplacian, and its eigenvector.
struct SpectralSplit {
  std::vector<HostId> order;
  double least_cut_gbps = 0;  // between any two halves of the hosts
};

SpectralSplit spectral_split(const Fabric& fabric, const Health& health);

}  // namespace closim::inline bisection
