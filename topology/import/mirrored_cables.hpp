// LLDP and hand-kept lists give a cable once from each end.
#pragma once

#include "topology/import/graph.hpp"

namespace closim::inline imports {

// Keeps one of two rows that have the same ends in opposite order. Rows that name no ports might be parallel
// cables, so they are merged only if every row of their kind has its mirror.
void merge_mirrored_cables(GraphFile& graph);

}  // namespace closim::inline imports
