// Makes a scenario that a search writes, or that Python keeps, run from any folder.
#pragma once

#include "base/document.hpp"

namespace closim::inline study {

// Gives the scenario as it was `written` absolute paths, and drops the keys that --set removed. `filled` is
// the same document after reading.
void resolve_as_read(Value& written, const Value& filled);

}  // namespace closim::inline study
