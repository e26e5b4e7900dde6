// Bounds on bisection bandwidth: the least one-way capacity over the splits of the hosts into two halves.
#pragma once

#include "topology/builders/topology.hpp"
#include "topology/fabric/health.hpp"

namespace closim::inline bisection {

struct BisectionBounds {
  double lower_gbps = 0;         // what some routing is known to carry across every split
  double upper_gbps = 0;         // the capacity of a real cut
  double non_blocking_gbps = 0;  // half the hosts at line rate

  std::vector<HostId> order = {};  // the upper bound's cut splits this list in the middle

  [[nodiscard]] double ratio() const { return non_blocking_gbps > 0 ? upper_gbps / non_blocking_gbps : 1; }
};

BisectionBounds bisection_bounds(const Topology& topology, const Health& health = {});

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
