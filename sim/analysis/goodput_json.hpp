// Goodput and its cost as JSON. docs/goodput.md and docs/compare.md list the fields.
#pragma once

#include "sim/analysis/result_json.hpp"

namespace closim::inline analysis {

Json economics_json(const Economics& economics);
Json goodput_json(const Goodput& goodput, const Economics& economics);

}  // namespace closim::inline analysis
