// The scenario keys' declarations, written out for editors and for people.
#pragma once

#include "sim/analysis/result_json.hpp"

namespace closim::inline report {

Json json_schema(const Schema& schema);
// The text of docs/scenario-keys.md.
std::string key_reference(const Schema& schema);

}  // namespace closim::inline report
