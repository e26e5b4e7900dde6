// Slurm's topology.conf for its tree plugin: each switch, with the hosts or switches below it.
#pragma once

#include "topology/formats/export_input.hpp"

namespace closim::inline formats {

// As blocks if NVLink joins whole racks, and otherwise as a tree.
void write_slurm(const ExportInput& input, const TextSink& write);
// For topology/tree: each switch, with the hosts or switches below it.
void write_slurm_tree(const ExportInput& input, const TextSink& write);
// For topology/block: a block for each NVLink domain.
void write_slurm_blocks(const ExportInput& input, const TextSink& write);

}  // namespace closim::inline formats
