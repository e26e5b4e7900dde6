// A lower bound on the bisection of any fabric. If every pair of its N hosts can exchange traffic at rate d
// at once, then every split into halves carries at least d x floor(N/2) x ceil(N/2).
#pragma once

#include "topology/fabric/health.hpp"

namespace closim::inline bisection {

double all_to_all_gbps(const Fabric& fabric, const Health& health);

}  // namespace closim::inline bisection
