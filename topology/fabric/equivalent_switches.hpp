// Finds equivalent switches: those that even spraying loads equally, such as the spines of a healthy pod.
#pragma once

#include <initializer_list>

#include "topology/fabric/health.hpp"

namespace closim::inline fabric {

// Maps each switch to the first of its class. The switches of a class have as many cables to each other
// class, at the same speeds under each of the `healths`. A switch with adapters is alone in its class.
IdVector<NodeId, NodeId> equivalent_switches(const Fabric& fabric,
                                             std::initializer_list<const Health*> healths);

}  // namespace closim::inline fabric
