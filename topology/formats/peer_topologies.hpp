// The fabric for other simulators.
#pragma once

#include "topology/formats/export_input.hpp"

namespace closim::inline formats {

// htsim's .topo, which describes a regular fat tree of two or three tiers.
void write_htsim(const ExportInput& input, const TextSink& write);

// SimAI's list of GPUs, NVLink switches, switches and links.
void write_simai(const ExportInput& input, const TextSink& write);

}  // namespace closim::inline formats
