// Edits a document from the command line, as --set does.
#pragma once

#include "base/document.hpp"

namespace closim::inline base {

// `assignment` is KEY=VALUE: a dotted path, in which numbers index lists, and a YAML value. Missing mappings
// are created, and the index just past a list's end appends to it. Errors point at `flag`.
void apply_override(Value& document, const std::string& assignment, const std::string& flag);

}  // namespace closim::inline base
