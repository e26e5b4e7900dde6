// An FRR configuration for each switch: unnumbered eBGP on every link between switches, with RFC 7938's ASNs.
#pragma once

#include "topology/formats/export_input.hpp"

namespace closim {

void write_frr(const ExportInput& input, const TextSink& write);

}  // namespace closim
