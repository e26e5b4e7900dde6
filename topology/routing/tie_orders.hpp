// OpenSM breaks ties by the accidents of its heaps and lists, and on a small fabric that luck moves the
// busiest link's load by a third. So a small fabric is routed with several orders of ties, and keeps the
// best. Bad luck is then not blamed on the engine.
#pragma once

#include <functional>

#include "topology/routing/subnet.hpp"

namespace closim {

// `route` is called from many threads. A large fabric gets order 0 only.
ForwardingTables best_of_tie_orders(const Subnet& subnet,
                                    const std::function<ForwardingTables(std::uint32_t order)>& route);

}  // namespace closim
