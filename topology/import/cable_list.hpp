// Reads a CSV file with a row for each link, in the columns that `closim export --format cables` writes.
#pragma once

#include "topology/import/graph.hpp"

namespace closim {

void read_cable_list(std::string_view text, GraphFile& graph);

}  // namespace closim
