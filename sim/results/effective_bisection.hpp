// Effective bisection: the share of line rate that hosts get under the real routes, when they are paired at
// random and each GPU sends to its counterpart.
#pragma once

#include <cstdint>

#include "sim/network_spec.hpp"
#include "topology/routing/router.hpp"

namespace closim {

double effective_bisection(const Router& router, const NetworkSpec& network, std::uint64_t seed);

}  // namespace closim
