// The built-in hardware, models and example scenarios.
#pragma once

#include <string_view>
#include <vector>

#include "base/document.hpp"
#include "base/embedded.hpp"

namespace closim {

// A mapping from kind (`hosts`, `gpus`, `switches`, `models`) to name to fields.
const Value& catalog();

// Throws an InputError that offers the nearest name.
const Value& catalog_entry(std::string_view kind, std::string_view name, const Location& where);

// Named as users type them: `tiny`, not `tiny.yaml`.
std::vector<EmbeddedFile> examples();

}  // namespace closim
