// Writes a document as YAML.
#pragma once

#include "base/document.hpp"

namespace closim::inline base {

// On one line, as --set takes a value.
std::string inline_yaml(const Value& value);

// As a file: indented, with short inner mappings and lists on one line.
std::string write_yaml(const Value& mapping);

}  // namespace closim::inline base
