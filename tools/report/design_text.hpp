// A design search's result, as a report and as JSON.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "sim/design/design_search.hpp"
#include "tools/report/report.hpp"

namespace closim::inline report {

// "sn5600, 3 tiers, 3:1 and 1:1, 1 plane, 8 rails, spray".
std::string design_label(const Design& design);
std::string design_answer(const DesignResult& result);
// The answer is for the terminal alone, since a page leads with it.
Report design_report(const DesignResult& result);
Json design_json(const DesignResult& result);

}  // namespace closim::inline report
