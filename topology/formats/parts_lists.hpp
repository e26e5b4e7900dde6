// The lists that go to a vendor and to those who pull the cables, as CSV.
#pragma once

#include "topology/formats/export_input.hpp"

namespace closim::inline formats {

void write_cables(const ExportInput& input, const TextSink& write);
void write_bom(const ExportInput& input, const TextSink& write);

}  // namespace closim::inline formats
