// A comparison, as a report and as JSON.
#pragma once

#include "sim/compare/comparison.hpp"
#include "tools/report/report.hpp"

namespace closim::inline report {

// The recommendation, its margin, and what could overturn it.
std::string compare_answer(const Comparison& comparison);
// The answer is for the terminal alone, since a page leads with it.
Report compare_report(const Comparison& comparison);
Json compare_json(const Comparison& comparison);

}  // namespace closim::inline report
