// What the machine offers this process.
#pragma once

#include "base/units.hpp"

namespace closim {

// The least of the physical memory, the control group's limit and the process's own.
Bytes machine_memory();

}  // namespace closim
