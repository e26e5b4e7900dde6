// Each of these adds the devices and cables of one format of file to a graph. docs/graphs.md has the fields.
#pragma once

#include <string_view>

#include "topology/import/graph.hpp"

namespace closim::inline imports {

void read_graphml(std::string_view text, GraphFile& graph);
void read_dot(std::string_view text, GraphFile& graph);  // such as Cumulus Linux's topology.dot
void read_containerlab(std::string_view text, GraphFile& graph);
void read_cable_list(std::string_view text, GraphFile& graph);  // closim's, NetBox's or SONiC's CSV

}  // namespace closim::inline imports
