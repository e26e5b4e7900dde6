// The rows of --flows and --links.
#pragma once

#include <string>
#include <string_view>

#include "sim/scenario/simulation.hpp"

namespace closim::inline report {

constexpr std::string_view flows_header = "job,src,dst,bytes,start_s,finish_s,links\n";
constexpr std::string_view links_header = "link,from,to,gbps,bytes,utilization\n";

std::string csv_row(const FlowRecord& flow);
std::string csv_row(const LinkLoad& link);

}  // namespace closim::inline report
