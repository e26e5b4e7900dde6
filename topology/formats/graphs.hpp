// The fabric as a graph: a node for each host and switch, and an edge for each cable.
#pragma once

#include "topology/formats/export_input.hpp"

namespace closim::inline formats {

void write_graphml(const ExportInput& input, const TextSink& write);
void write_dot(const ExportInput& input, const TextSink& write);

}  // namespace closim::inline formats
