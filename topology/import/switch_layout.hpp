// Infers the tier, the subnet and the block of each switch in a dump.
#pragma once

#include "topology/import/survey.hpp"

namespace closim {

struct SwitchPlace {
  std::uint8_t tier = 0;
  std::uint16_t plane = 0;
  std::uint32_t block = 0;  // equal for the switches of a tier that stand above the same blocks
};

// Adapters' entries mean nothing. The plane with the most adapters comes first.
IdVector<DumpNodeId, SwitchPlace> lay_out_switches(const Dump& dump);

}  // namespace closim
