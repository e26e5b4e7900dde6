// Charts of how a run went over time: loads, queues, completion times, and months of goodput.
#pragma once

#include "tools/pages/chart.hpp"

namespace closim::inline pages {

// The result must have its views and its congestion.
std::vector<Chart> history_charts(const Result& result);

BarChart months_chart(const Goodput& goodput);

}  // namespace closim::inline pages
