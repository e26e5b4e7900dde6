// In OpenSM, ties between equal ports depend on the internal order of its heaps and lists. On a small fabric
// that can change the busiest link's load by a third. So closim tries several orders and keeps the best.
#pragma once

#include <functional>

#include "topology/routing/subnet.hpp"

namespace closim::inline routing {

// `route` is called from many threads. A large fabric gets order 0 only.
ForwardingTables best_of_tie_orders(const Subnet& subnet,
                                    const std::function<ForwardingTables(std::uint32_t order)>& route);

}  // namespace closim::inline routing
