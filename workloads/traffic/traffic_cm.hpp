// htsim's connection matrices (.cm): flows, and the triggers that start one when others have ended.
#pragma once

#include <string_view>

#include "workloads/traffic/traffic.hpp"

namespace closim::inline traffic {

bool is_connection_matrix(std::string_view text);
// Fills the messages and triggers of `spec`, whose file it is.
void read_connection_matrix(std::string_view text, std::uint32_t most_ranks, Time start_unit,
                            TrafficSpec& spec);

}  // namespace closim::inline traffic
