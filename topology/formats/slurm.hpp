// Slurm's topology.conf for its tree plugin: each switch, with the hosts or switches below it.
#pragma once

#include "topology/formats/export_input.hpp"

namespace closim {

void write_slurm(const ExportInput& input, const TextSink& write);

}  // namespace closim
