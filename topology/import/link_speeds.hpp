// InfiniBand's names for link speeds, such as 4xHDR.
#pragma once

#include "base/units.hpp"

namespace closim::inline imports {

// The data rate, net of encoding. The width may stand apart, as in "4x QDR".
std::optional<BitRate> parse_link_speed(std::string_view text);
// From a width in lanes and a lane's signaling rate in Gb/s, or its generation: 53.125, 50 or HDR.
std::optional<BitRate> link_speed(std::uint64_t lanes, std::string_view lane_rate);
// The name of the nearest speed.
std::string link_speed_name(BitRate speed);

}  // namespace closim::inline imports
