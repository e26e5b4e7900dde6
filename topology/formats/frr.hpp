// An FRRouting configuration for each switch: unnumbered eBGP between switches, with RFC 7938's AS numbers.
#pragma once

#include "topology/formats/export_input.hpp"

namespace closim::inline formats {

void write_frr(const ExportInput& input, const TextSink& write);

}  // namespace closim::inline formats
