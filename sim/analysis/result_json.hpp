// Results and scenarios as JSON. docs/results.md lists the fields.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "sim/analysis/result.hpp"

namespace closim::inline analysis {

using Json = nlohmann::ordered_json;

std::string_view closim_version();
// Bad UTF-8 is replaced, and characters that a terminal would obey are escaped.
std::string json_text(const Json& json, int indent);

// Nothing if the text is no JSON. What is nested too deeply is left out.
std::optional<Json> parse_json(std::string_view text);

// A whole number has no decimal point.
Json number_json(double number);
Json training_json(const TrainingOutcome& training);
Json json_of(const Value& document);
// The fields that every result starts with.
Json json_head(const Value& scenario, const Warnings& warnings);
Json json_of(const Result& result);

}  // namespace closim::inline analysis
