// Checks a user's graph, and lists it as if it had been discovered in a real fabric.
#pragma once

#include "topology/fabric/hardware.hpp"
#include "topology/import/graph.hpp"
#include "topology/import/inventory.hpp"

namespace closim::inline imports {

// As a scenario's `host`: an H100 on each of a typical host's NICs.
std::string usual_host(const GraphFile& graph);

// Hosts keep the file's order, and their cables go to their NICs in the order of their ports. Throws an
// InputError that names a port that is used twice, or a part that some host cannot reach.
Inventory graph_inventory(const GraphFile& graph, const HostSpec& host, const Location& host_at);

}  // namespace closim::inline imports
