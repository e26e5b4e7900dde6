// The built-in hardware, models and example scenarios.
#pragma once

#include "base/document.hpp"
#include "base/embedded.hpp"

namespace closim::inline base {

// A mapping from kind (`hosts`, `gpus`, `switches`, `cables`, `models`) to name to fields.
const Value& catalog();

// The same, merged with a user's file of that form. An entry overrides fields of the built-in one of its
// name, or of its `base`.
Value catalog_with(const std::filesystem::path& file, const Location& named_at);

// Throws an InputError that offers the nearest name.
const Value& catalog_entry(const Value& kinds, std::string_view kind, std::string_view name,
                           const Location& where);

bool is_built_in(const Location& where);

// Named as users type them: `tiny`, not `tiny.yaml`.
std::vector<EmbeddedFile> examples();
// What an example is, from the comment that it opens with.
std::string summary_of(const EmbeddedFile& example);

}  // namespace closim::inline base
