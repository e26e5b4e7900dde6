// Sums up an engine's link counters by tier, and finds the hottest links.
#pragma once

#include <span>

#include "sim/analysis/result.hpp"
#include "sim/run/run.hpp"

namespace closim::inline analysis {

// The bytes of each job and purpose, the largest first.
std::vector<HotLink::Traffic> traffic_on(LinkId link, std::span<const std::string> job_names,
                                         const LinkLoads& loads);
// Nothing if the job used no link, or is among the many that are counted together.
std::optional<JobTraffic> traffic_of(const PlacedJob& job, Time time, const RunRecord& record);

Congestion summarize_congestion(const RunRecord& record);

}  // namespace closim::inline analysis
