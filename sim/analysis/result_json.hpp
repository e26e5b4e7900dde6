// Results as JSON. docs/reference/results.md lists the fields, and each struct declares its own.
#pragma once

#include "base/json.hpp"
#include "sim/analysis/result.hpp"

namespace closim::inline analysis {

std::string_view closim_version();

// The fields that every result starts with.
Json json_head(const Value& scenario, const Warnings& warnings);
Json json_of(const Result& result);
// The parts that studies use, of a result of any release. Throws a BadField.
Result read_result(const Json& json);

}  // namespace closim::inline analysis
