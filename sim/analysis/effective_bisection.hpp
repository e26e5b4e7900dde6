// Effective bisection: the share of line rate that hosts get under the real routes, when they are paired at
// random and each GPU sends to its counterpart.
#pragma once

#include "sim/network/network.hpp"

namespace closim::inline analysis {

// `plain` takes no exact shortcut, for tests.
double effective_bisection(const Network& network, bool plain = false);

}  // namespace closim::inline analysis
