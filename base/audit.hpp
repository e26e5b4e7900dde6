// Checks each key and value of a document on its own, against their declarations.
#pragma once

#include "base/problems.hpp"
#include "base/section.hpp"

namespace closim {

// Reading stops at its first error in each part. This finds the unknown keys and bad values behind it.
void audit(Section section, Problems& problems);

}  // namespace closim
