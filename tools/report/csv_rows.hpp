// The rows of --flows and --links.
#pragma once

#include <string>
#include <string_view>

#include "sim/simulation.hpp"

namespace closim {

constexpr std::string_view flows_header = "job,src,dst,bytes,start_s,finish_s,links\n";
constexpr std::string_view links_header = "link,from,to,gbps,bytes,utilization\n";

// Quoted if need be, and guarded so that a spreadsheet never takes it for a formula.
std::string csv_text(std::string_view text);
std::string csv_row(const FlowRecord& flow);
std::string csv_row(const LinkLoad& link);

}  // namespace closim
