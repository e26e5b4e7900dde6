// The files that a run writes on request: --flows, --links and --timeline.
#pragma once

#include "sim/scenario/simulation.hpp"

namespace closim::inline report {

constexpr std::string_view flows_header = "job,src,dst,bytes,start_s,finish_s,links\n";
constexpr std::string_view links_header = "link,from,to,gbps,bytes,utilization\n";

std::string csv_row(const FlowRecord& flow);
std::string csv_row(const LinkLoad& link);

void write_timeline(const Result& result, const TextSink& write);

}  // namespace closim::inline report
