// The part of a report that comes from the packet engine.
#pragma once

#include "sim/analysis/result.hpp"
#include "tools/report/report.hpp"

namespace closim::inline report {

// The result of the packet engine if both engines ran, and else the result itself.
inline const Result& packet_side(const Result& result) { return result.packet ? *result.packet : result; }

void report_packets(const Congestion& congestion, Report& report);
void report_both_engines(const Result& flow, const Result& packet, Report& report);

}  // namespace closim::inline report
