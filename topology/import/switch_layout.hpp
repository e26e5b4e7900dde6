// Infers each switch's tier, plane (subnet) and block from the cabling in a dump.
#pragma once

#include "topology/import/inventory.hpp"

namespace closim::inline imports {

struct SwitchPlace {
  std::uint8_t tier = 0;
  std::uint16_t plane = 0;
  std::uint32_t block = 0;  // shared by the switches above the same leaves, such as a pod's spines
};

// Adapters' entries mean nothing. The plane with the most adapters comes first.
IdVector<DumpNodeId, SwitchPlace> lay_out_switches(const Dump& dump);

}  // namespace closim::inline imports
