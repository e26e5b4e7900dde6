// Reads GraphML: a node for each host and switch, and an undirected edge for each link.
//
// A node's `kind`, an edge's `gbps`, `length_m`, `ports`, `source_port` and `target_port`, and the
// graph's `host` and `switch` count. Other data is left aside.
#pragma once

#include "topology/import/graph.hpp"

namespace closim {

void read_graphml(std::string_view text, GraphFile& graph);

}  // namespace closim
