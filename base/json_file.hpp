// Reads a user's JSON file.
#pragma once

#include <nlohmann/json.hpp>

#include "base/document.hpp"
#include "base/text.hpp"

namespace closim::inline base {

constexpr int deepest_json = 64;  // levels of nesting

// An unreadable file is an error at `named_at`, and bad JSON one at its own line. Python's NaN, Infinity
// and -Infinity are read as strings.
nlohmann::json read_json_file(const std::filesystem::path& path, const Location& named_at);

// JSON text as a document whose values know their lines. Of an object at the top it keeps only the `wanted`
// keys, if any are given.
Value parse_json_document(const std::string& text, const std::string& source, const Names& wanted = {});

}  // namespace closim::inline base
