// An XDR switch such as the Q3400 holds four chips, each of one plane, and a dump lists every chip as a
// switch. A cable carries a lane of each plane, and the adapter spreads its packets over all four.
#pragma once

#include "topology/import/dump.hpp"

namespace closim::inline imports {

// Makes one switch of a chassis' chips, and one cable of a port's lanes. The management links between the
// chips are dropped. Returns the most chips that a chassis had, or 0 if there is no such chassis.
std::uint32_t merge_chassis(Dump& dump);

}  // namespace closim::inline imports
